# Each example sees only the public headers, and checks its own answer.
foreach(name elasticity matrix_free poisson time_stepping)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE Resolvent::resolvent)
  if(RESOLVENT_TESTS)
    add_test(NAME example_${name} COMMAND example_${name})
  endif()
endforeach()
