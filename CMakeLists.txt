cmake_minimum_required(VERSION 3.24)
project(remora VERSION 0.1.0 LANGUAGES C CXX)

option(REMORA_TESTS "Build the tests" OFF)
option(REMORA_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Precompiled.cmake)
include(cmake/Targets.cmake)
include(cmake/StaticClients.cmake)

add_subdirectory(common)
add_subdirectory(proto)
add_subdirectory(embed-client)
add_subdirectory(index-service)
add_subdirectory(mcp-shim)
add_subdirectory(cli)
include(cmake/Install.cmake)

if(REMORA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
