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

if(NOT RESOLVENT_MPI)
  return()
endif()

enable_language(C)
add_executable(example_newton_c newton.c)
target_link_libraries(example_newton_c PRIVATE Resolvent::mpi m)
set(newton_loops example_newton_c)

include(${PROJECT_SOURCE_DIR}/cmake/fortran.cmake)
if(MPI_Fortran_HAVE_F08_MODULE)
  resolvent_fortran_program(example_newton_fortran MPI newton.f90)
  list(APPEND newton_loops example_newton_fortran)
endif()

if(RESOLVENT_TESTS)
  foreach(program IN LISTS newton_loops)
    foreach(ranks 1 2)
      resolvent_mpi_test(${program}_on_${ranks} ${ranks} $<TARGET_FILE:${program}>)
    endforeach()
  endforeach()
endif()
