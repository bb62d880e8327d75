# libbplda, shared and static: the C API over the same objects that Python's extension scores with.
include(${PROJECT_SOURCE_DIR}/cmake/json.cmake)

# The extension reads model files with these too.
set(reader_sources crc32.cpp header.cpp model_file.cpp)
add_library(bplda_file OBJECT ${reader_sources})
target_link_libraries(bplda_file PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(header.cpp PROPERTIES COMPILE_OPTIONS -O1)  # half the time to compile

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${reader_sources})
add_library(bplda_capi OBJECT ${sources})
target_compile_definitions(bplda_capi PRIVATE BPLDA_BUILDING BPLDA_VERSION="${BPLDA_RELEASE}")
foreach(target bplda_file bplda_capi)
  target_include_directories(${target} PUBLIC .. ../include)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
endforeach()

set(objects $<TARGET_OBJECTS:bplda_file> $<TARGET_OBJECTS:bplda_capi> ${BPLDA_SCORING_OBJECTS})
add_library(bplda SHARED ${objects})
add_library(bplda_static STATIC ${objects})
foreach(target bplda bplda_static)
  add_library(bplda::${target} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME bplda LINKER_LANGUAGE CXX)
  target_include_directories(${target} INTERFACE
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/csrc/include>)
endforeach()
if(WIN32)  # where the import library would have the same name
  set_target_properties(bplda_static PROPERTIES OUTPUT_NAME bplda_static)
endif()

# A C program that links the static library has to name the C++ runtime.
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(REMOVE_DUPLICATES runtime)
target_link_libraries(bplda_static INTERFACE ${runtime})

# Hidden visibility alone would still export the standard library's templates.
if(APPLE)
  target_link_options(bplda PRIVATE "LINKER:-exported_symbol,_bplda_*")
elseif(NOT WIN32)
  target_link_options(bplda PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

include(${PROJECT_SOURCE_DIR}/cmake/install.cmake)
