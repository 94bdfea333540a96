add_compile_options($<$<CONFIG:Release>:-O1>)  # The time is spent in the library.

# Each example sees only the public headers, and checks its own answer.
foreach(name elasticity matrix_free poisson time_stepping)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE Resolvent::resolvent)
  if(RESOLVENT_TESTS)
    add_test(NAME example_${name} COMMAND example_${name})
  endif()
endforeach()

if(RESOLVENT_MPI)
  add_executable(example_distributed distributed.cpp)
  target_link_libraries(example_distributed PRIVATE Resolvent::mpi)
  if(RESOLVENT_TESTS)
    resolvent_mpi_test(example_distributed 3 $<TARGET_FILE:example_distributed>)
  endif()
endif()
