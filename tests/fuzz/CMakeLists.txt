foreach(name model text)
  add_executable(fuzz_${name} ${name}_fuzzer.cpp)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/csrc)
  target_compile_definitions(fuzz_${name} PRIVATE
                             BPLDA_MODELS="${PROJECT_SOURCE_DIR}/tests/python/models")
  target_link_libraries(fuzz_${name} PRIVATE bplda_static)
  if(BPLDA_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()  # only so that the linter knows their flags
    set_target_properties(fuzz_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()
