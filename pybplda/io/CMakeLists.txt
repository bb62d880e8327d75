set(generated_source "${CMAKE_CURRENT_BINARY_DIR}/_parsers.cpp")
add_custom_command(
  OUTPUT "${generated_source}"
  COMMAND "${Python_EXECUTABLE}" -m cython --cplus --module-name pybplda.io._parsers
          "${CMAKE_CURRENT_SOURCE_DIR}/_parsers.pyx" -o "${generated_source}"
  DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/_parsers.pyx"
  COMMENT "Translating _parsers.pyx"
  VERBATIM)

python_add_library(_parsers MODULE WITH_SOABI "${generated_source}")
install(TARGETS _parsers LIBRARY DESTINATION pybplda/io)
