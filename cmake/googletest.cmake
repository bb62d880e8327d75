# Defines GTest::gtest_main from the first of these that is available. None requires root.
#
#   1. An installed library, such as Debian's libgtest-dev or conda-forge's gtest.
#      CMAKE_DISABLE_FIND_PACKAGE_GTest=ON ignores it, as a build with another toolchain must.
#   2. Sources in BPLDA_GOOGLETEST_DIR, which defaults to where Debian's googletest installs them.
#   3. Debian's googletest package, downloaded with apt-get and extracted in the build directory.
#   4. The upstream release, verified by its SHA-256.
set(upstream_url https://github.com/google/googletest/archive/refs/tags/v1.18.0.tar.gz)
set(upstream_sha256 6e3191c1455468b3fc35a417fb565c1c5071aee1b7e7f85e30cf48a98d37d8b5)
set(BPLDA_GOOGLETEST_DIR /usr/src/googletest CACHE PATH "The root of GoogleTest's source tree")

# Extracts Debian's source tree to `destination`, or leaves it absent if that fails.
function(download_debian_googletest destination)
  find_program(BPLDA_APT_GET apt-get NO_CMAKE_FIND_ROOT_PATH)
  if(NOT BPLDA_APT_GET)
    return()
  endif()
  message(STATUS "Downloading GoogleTest with apt-get")
  set(staging ${destination}-apt)
  file(REMOVE_RECURSE ${staging})
  file(MAKE_DIRECTORY ${staging}/lists/partial)
  set(options WORKING_DIRECTORY ${staging} TIMEOUT 300 OUTPUT_QUIET ERROR_VARIABLE errors)
  execute_process(COMMAND ${BPLDA_APT_GET} download googletest ${options} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    # The system's package index is missing or stale, and only root can update it.
    set(apt_get ${BPLDA_APT_GET} -o Dir::State::Lists=${staging}/lists -o Dir::Cache=${staging})
    execute_process(COMMAND ${apt_get} update ${options})
    execute_process(COMMAND ${apt_get} download googletest ${options} RESULT_VARIABLE status)
  endif()
  if(status EQUAL 0)
    file(GLOB package ${staging}/googletest_*.deb)
    execute_process(COMMAND dpkg-deb --extract ${package} root ${options} RESULT_VARIABLE status)
  endif()
  if(status EQUAL 0)
    file(RENAME ${staging}/root/usr/src/googletest ${destination})
  else()
    message(STATUS "Cannot get the googletest package (status ${status}): ${errors}")
  endif()
  file(REMOVE_RECURSE ${staging})
endfunction()

# Extracts the upstream source tree to `destination`, or stops the configuration.
function(download_upstream_googletest destination)
  message(STATUS "Downloading GoogleTest from ${upstream_url}")
  set(staging ${destination}-upstream)
  file(REMOVE_RECURSE ${staging})
  set(archive ${staging}/source.tar.gz)
  file(DOWNLOAD ${upstream_url} ${archive} STATUS status TLS_VERIFY ON TIMEOUT 300)
  list(POP_FRONT status code)
  if(NOT code EQUAL 0)
    message(FATAL_ERROR "The C++ tests require GoogleTest, and downloading ${upstream_url} failed: "
                        "${status}. Install it (libgtest-dev on Debian, gtest on conda-forge), or "
                        "pass -DBPLDA_GOOGLETEST_DIR=<its source tree>.")
  endif()
  file(SHA256 ${archive} sha256)
  if(NOT sha256 STREQUAL upstream_sha256)
    message(FATAL_ERROR "${upstream_url} has SHA-256 ${sha256}; expected ${upstream_sha256}.")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${staging})
  file(GLOB source_tree ${staging}/googletest-*)
  file(RENAME ${source_tree} ${destination})
  file(REMOVE_RECURSE ${staging})
endfunction()

find_package(GTest QUIET)
if(GTest_FOUND)
  return()
endif()

set(source_tree ${BPLDA_GOOGLETEST_DIR})
if(NOT EXISTS ${source_tree}/googletest/src/gtest-all.cc)
  set(source_tree ${PROJECT_BINARY_DIR}/googletest)
  if(NOT EXISTS ${source_tree})
    download_debian_googletest(${source_tree})
  endif()
  if(NOT EXISTS ${source_tree})
    download_upstream_googletest(${source_tree})
  endif()
endif()
message(STATUS "Building GoogleTest from ${source_tree}")

find_package(Threads REQUIRED)
set(gtest_root ${source_tree}/googletest)
add_library(gtest_main STATIC ${gtest_root}/src/gtest-all.cc ${gtest_root}/src/gtest_main.cc)
target_include_directories(gtest_main SYSTEM PUBLIC ${gtest_root}/include PRIVATE ${gtest_root})
target_compile_options(gtest_main PRIVATE -O0)
target_link_libraries(gtest_main PUBLIC Threads::Threads)
add_library(GTest::gtest_main ALIAS gtest_main)
