cmake_minimum_required(VERSION 3.25)
project(Resolvent VERSION 0.1.0 LANGUAGES CXX)

set(RESOLVENT_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO for wherever nvcc is found")
option(RESOLVENT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RESOLVENT_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(RESOLVENT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RESOLVENT_WERROR "Treat warnings as errors" OFF)

include(cmake/toolchain.cmake)

add_subdirectory(src)
if(RESOLVENT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RESOLVENT_BENCHMARKS)
  add_subdirectory(bench)
endif()
