# Installs libbplda with its headers, a CMake package and a pkg-config file. The installation is
# relocatable. In a wheel, its prefix is the Python package's directory.
include(CMakePackageConfigHelpers)
if(BPLDA_PYTHON)
  set(bindir pybplda/lib)
  set(libdir pybplda/lib)
  set(includedir pybplda/include)
else()
  include(GNUInstallDirs)
  set(bindir ${CMAKE_INSTALL_BINDIR})
  set(libdir ${CMAKE_INSTALL_LIBDIR})
  set(includedir ${CMAKE_INSTALL_INCLUDEDIR})
  # These need symbolic links, which a wheel cannot contain.
  set_target_properties(bplda PROPERTIES VERSION ${PROJECT_VERSION}
                                         SOVERSION ${PROJECT_VERSION_MAJOR})
endif()

install(TARGETS bplda bplda_static EXPORT bplda
        RUNTIME DESTINATION ${bindir}
        LIBRARY DESTINATION ${libdir}
        ARCHIVE DESTINATION ${libdir}
        INCLUDES DESTINATION ${includedir})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/csrc/include/bplda DESTINATION ${includedir})

install(EXPORT bplda NAMESPACE bplda:: FILE bplda-config.cmake DESTINATION ${libdir}/cmake/bplda)
write_basic_package_version_file(bplda-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bplda-config-version.cmake
        DESTINATION ${libdir}/cmake/bplda)

cmake_path(ABSOLUTE_PATH libdir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full_libdir)
cmake_path(ABSOLUTE_PATH includedir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE full_includedir)
file(RELATIVE_PATH headers_from_libdir ${full_libdir} ${full_includedir})
list(TRANSFORM runtime PREPEND -l OUTPUT_VARIABLE runtime_flags)
list(JOIN runtime_flags " " runtime_flags)
configure_file(${CMAKE_CURRENT_LIST_DIR}/bplda.pc.in bplda.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bplda.pc DESTINATION ${libdir}/pkgconfig)
