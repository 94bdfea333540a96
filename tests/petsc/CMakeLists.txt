if(NOT TARGET resolvent_petsc)
  return()
endif()
find_file(petsc_configuration petscconf.h PATHS ${PETSc_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(STRINGS ${petsc_configuration} petsc_scalar REGEX "define PETSC_USE_(COMPLEX|REAL_SINGLE)")
if(petsc_scalar MATCHES SINGLE)
  message(STATUS "Not testing the PETSc plug-in: the tests' tolerances need double precision")
  return()
endif()

add_executable(petsc_user
  accuracy_test.cpp fieldsplit_test.cpp files_test.cpp main.cpp null_spaces_test.cpp petsc_user.cpp preconditioner_test.cpp preonly_test.cpp
  refresh_test.cpp refusals_test.cpp solving_test.cpp watching_test.cpp)
target_include_directories(petsc_user PRIVATE ..)
target_link_libraries(petsc_user PRIVATE resolvent PkgConfig::PETSc GTest::gmock)
target_compile_options(petsc_user PRIVATE -O0)
add_dependencies(petsc_user resolvent_petsc)

foreach(ranks 1 2)
  resolvent_mpi_test(petsc_on_${ranks} ${ranks}
    $<TARGET_FILE:petsc_user> --gtest_brief=1 -dll_append $<TARGET_FILE:resolvent_petsc>)
endforeach()

resolvent_mpi_test(petsc_help 1
  $<TARGET_FILE:petsc_user> --gtest_list_tests -dll_append $<TARGET_FILE:resolvent_petsc> -help)
set_tests_properties(petsc_help PROPERTIES
  PASS_REGULAR_EXPRESSION "-resolvent_device auto.*-resolvent_pc_type none" FAIL_REGULAR_EXPRESSION "-resolvent_ksp_rtol")

# PETSc's tutorials, built as they are from its own installation.
set(tutorials ${PETSc_PREFIX}/share/petsc/examples/src)
if(RESOLVENT_SANITIZE OR petsc_scalar MATCHES COMPLEX OR NOT EXISTS ${tutorials}/snes/tutorials/ex19.c)
  message(STATUS "Testing the PETSc plug-in without PETSc's tutorials")
  return()
endif()
enable_language(C)
set(programs ${CMAKE_CURRENT_BINARY_DIR}/tutorials)
foreach(tutorial ksp/ksp/tutorials/ex2 ksp/ksp/tutorials/ex45 snes/tutorials/ex19)
  cmake_path(GET tutorial FILENAME name)
  add_executable(petsc_${name} ${tutorials}/${tutorial}.c)
  target_link_libraries(petsc_${name} PRIVATE PkgConfig::PETSc m)
  set_target_properties(petsc_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${programs} EXPORT_COMPILE_COMMANDS OFF)
endforeach()
foreach(ranks 1 2)
  add_test(NAME petsc_tutorials_on_${ranks} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorials_test.sh
    ${programs} $<TARGET_FILE:resolvent_petsc> ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks})
  set_tests_properties(petsc_tutorials_on_${ranks} PROPERTIES ENVIRONMENT "${mpi_test_environment}" PROCESSORS ${ranks})
endforeach()
