find_package(GTest REQUIRED)

add_library(test_support STATIC support/patterns.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC resolvent resolvent_internals GTest::gmock GTest::gtest_main)

# One program for each folder of the library, so that a change rebuilds and reruns little.
function(resolvent_test name)
  add_executable(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE test_support)
  # Tests are quick to run and slow to optimise.
  target_compile_options(${name}_test PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

add_subdirectory(core)
add_subdirectory(vector)
add_subdirectory(dense)
add_subdirectory(sparse)
add_subdirectory(host_factor)
add_subdirectory(factor)
add_subdirectory(solver)
add_subdirectory(multigrid)
add_subdirectory(io)
add_subdirectory(c_api)
add_subdirectory(cli)
add_subdirectory(petsc)
add_subdirectory(package)
