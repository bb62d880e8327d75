# Scanning the Unicode database takes seconds, so the tables are generated at build time.
set(tables "${CMAKE_CURRENT_BINARY_DIR}/characters.npz")
add_custom_command(
  OUTPUT "${tables}"
  COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/make_tables.py" "${tables}"
  DEPENDS make_tables.py
  VERBATIM)
add_custom_target(character_tables ALL DEPENDS "${tables}")
install(FILES "${tables}" DESTINATION pybplda)
