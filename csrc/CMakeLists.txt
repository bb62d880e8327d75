# The code that scores one document. It is compiled once, without OpenMP, and linked into both
# libbplda and the core.
set(scoring core/active_kernel.cpp core/predictor.cpp simd/dispatch.cpp text/character_tables.cpp
            text/identifier_addresses.cpp text/identifier_codes.cpp text/identifier_numbers.cpp
            text/identifier_scanner.cpp text/normalizer.cpp text/text_window.cpp
            text/tokenizer.cpp text/vocabulary.cpp text/word_list.cpp)
add_library(bplda_scoring OBJECT ${scoring})
target_include_directories(bplda_scoring PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(bplda_scoring PRIVATE -Wall -Wextra)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     core/*.cpp simd/*.cpp text/*.cpp)
list(REMOVE_ITEM sources ${scoring})
add_library(bplda_core STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(bplda_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(bplda_core PUBLIC -Wall -Wextra)

if(BPLDA_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(bplda_core PUBLIC OpenMP::OpenMP_CXX)
  endif()
endif()

# Compiles one source for each instruction set, as the object libraries <prefix>_<set>, and adds
# them to `target`.
function(add_kernels target prefix source)
  set(sets baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
    list(APPEND sets avx2 avx512)
    target_compile_definitions(${target} PRIVATE BPLDA_X86_KERNELS)
  endif()
  set(avx2_flags -mavx2 -mfma -mprfchw)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  foreach(name IN LISTS sets)
    set(objects ${prefix}_${name})
    add_library(${objects} OBJECT ${source})
    target_include_directories(${objects} PRIVATE ${PROJECT_SOURCE_DIR}/csrc)
    target_compile_definitions(${objects} PRIVATE BPLDA_ISA=${name})
    target_compile_options(${objects} PRIVATE -Wall -Wextra -ffp-contract=fast -fno-math-errno
                                              ${${name}_flags})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()

add_kernels(bplda_scoring kernel kernel/kernel.cpp)

# An object library does not pass on the objects that it was given, so they are listed here.
get_target_property(objects bplda_scoring SOURCES)
list(REMOVE_ITEM objects ${scoring})
list(APPEND objects $<TARGET_OBJECTS:bplda_scoring>)
target_sources(bplda_core PRIVATE ${objects})
set(BPLDA_SCORING_OBJECTS ${objects} PARENT_SCOPE)
