include(${PROJECT_SOURCE_DIR}/cmake/googletest.cmake)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX /capi_test.cpp$)
add_executable(bplda_tests ${sources})
target_compile_options(bplda_tests PRIVATE -O0)  # builds several times faster
target_link_libraries(bplda_tests PRIVATE bplda_embeddings bplda_core GTest::gtest_main)

set(kernels kernel embedding_steps)
set(tables 7kKernel 15kEmbeddingSteps)  # as the linker spells them
foreach(name baseline avx2 avx512)
  if(NOT TARGET kernel_${name})
    continue()
  endif()
  add_library(probe_${name} OBJECT probe.cpp)
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    get_target_property(value kernel_${name} ${property})
    set_target_properties(probe_${name} PROPERTIES ${property} "${value}")
  endforeach()
  target_sources(bplda_tests PRIVATE $<TARGET_OBJECTS:probe_${name}>)
  if(NOT name STREQUAL baseline)
    target_compile_definitions(bplda_tests PRIVATE BPLDA_X86_KERNELS)
    foreach(objects table IN ZIP_LISTS kernels tables)
      add_test(NAME Symbols.StayInTheirNamespace/${objects}_${name}
               COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DISA=${name} -DTABLE=${table}
                       -DOBJECT=$<TARGET_OBJECTS:${objects}_${name}>
                       -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
    endforeach()
  endif()
endforeach()

add_executable(capi_tests capi_test.cpp)
target_compile_options(capi_tests PRIVATE -O0 -Wall -Wextra)
target_compile_definitions(capi_tests PRIVATE
                           BPLDA_MODELS="${PROJECT_SOURCE_DIR}/tests/python/models")
target_link_libraries(capi_tests PRIVATE bplda_static GTest::gtest_main ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(capi_tests PRIVATE LINKER:--wrap=calloc,--wrap=_Znwm)
  target_compile_definitions(capi_tests PRIVATE BPLDA_SHARED="$<TARGET_FILE:bplda>")
  add_dependencies(capi_tests bplda)
endif()

include(GoogleTest)
foreach(tests bplda_tests capi_tests)
  gtest_discover_tests(${tests} NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endforeach()
