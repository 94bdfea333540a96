find_package(GTest REQUIRED)

# One program for each folder of the library, so that a change rebuilds and reruns little.
function(resolvent_test name)
  add_executable(${name}_test ${ARGN})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE resolvent resolvent_internals GTest::gmock GTest::gtest_main)
  # Tests are quick to run and slow to optimise.
  target_compile_options(${name}_test PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

add_subdirectory(core)
add_subdirectory(vector)
add_subdirectory(dense)
add_subdirectory(io)
add_subdirectory(cli)
