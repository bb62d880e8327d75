# nlohmann-json comes from the system or, failing that, from its package on PyPI.
find_package(nlohmann_json 3.9 QUIET)
if(NOT nlohmann_json_FOUND)
  find_package(Python QUIET COMPONENTS Interpreter)
  if(Python_FOUND)
    execute_process(
      COMMAND ${Python_EXECUTABLE} -c
              "from importlib.util import find_spec; print(find_spec('nlohmann_json').origin)"
      OUTPUT_VARIABLE json_package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  if(NOT json_package)
    message(FATAL_ERROR "libbplda requires the headers of nlohmann-json. Install the system's "
                        "package (nlohmann-json3-dev on Debian), or run "
                        "`pip install nlohmann-json==3.12.0`.")
  endif()
  cmake_path(CONVERT "${json_package}" TO_CMAKE_PATH_LIST json_package)
  cmake_path(REPLACE_FILENAME json_package include)
  add_library(nlohmann_json::nlohmann_json INTERFACE IMPORTED)
  target_include_directories(nlohmann_json::nlohmann_json INTERFACE "${json_package}")
endif()
