cmake_minimum_required(VERSION 3.22)
project(pcebench VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Sparse polynomial chaos expansions and their benchmarks")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Library.cmake)

add_subdirectory(model)
add_subdirectory(pce)
add_subdirectory(plots)
add_subdirectory(experiments)

include(cmake/Install.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
