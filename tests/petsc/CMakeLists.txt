if(NOT TARGET resolvent_petsc)
  return()
endif()
find_file(petsc_configuration petscconf.h PATHS ${PETSc_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(STRINGS ${petsc_configuration} petsc_scalar REGEX "define PETSC_USE_(COMPLEX|REAL_SINGLE)")
if(petsc_scalar MATCHES SINGLE)
  message(STATUS "Not testing the PETSc plug-in: the tests' tolerances need double precision")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(petsc_user ${sources})
target_include_directories(petsc_user PRIVATE ..)
target_link_libraries(petsc_user PRIVATE resolvent PkgConfig::PETSc GTest::gmock)
target_compile_options(petsc_user PRIVATE -O0)
add_dependencies(petsc_user resolvent_petsc)

foreach(ranks 1 2 3)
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

# The manual's example runs this one.
add_executable(petsc_ex2 ${tutorials}/ksp/ksp/tutorials/ex2.c)
target_link_libraries(petsc_ex2 PRIVATE PkgConfig::PETSc m)
set_target_properties(petsc_ex2 PROPERTIES OUTPUT_NAME ex2 RUNTIME_OUTPUT_DIRECTORY ${programs} EXPORT_COMPILE_COMMANDS OFF)

find_package(Python QUIET COMPONENTS Interpreter)
if(NOT Python_Interpreter_FOUND)
  message(STATUS "Testing the PETSc plug-in without PETSc's tutorials, whose script needs Python")
  return()
endif()
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
list(TRANSFORM PETSc_LIBRARY_DIRS PREPEND -Wl,-rpath, OUTPUT_VARIABLE petsc_rpaths)
string(JOIN " " flags ${PETSc_CFLAGS} ${mpi_includes} ${PETSc_LDFLAGS} ${petsc_rpaths} ${MPI_CXX_LIBRARIES} -lm)
set(run_tutorials ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/tutorials/compare.py --sources ${tutorials}
  --programs ${programs} --plug-in $<TARGET_FILE:resolvent_petsc> --compiler ${CMAKE_C_COMPILER} "--flags=${flags}"
  --launcher "${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}")
add_test(NAME petsc_tutorials COMMAND ${run_tutorials} --quick)
set_tests_properties(petsc_tutorials PROPERTIES ENVIRONMENT "${mpi_test_environment}" PROCESSORS 2)
add_custom_target(petsc_all_tutorials COMMAND ${CMAKE_COMMAND} -E env ${mpi_test_environment} ${run_tutorials}
  DEPENDS resolvent_petsc USES_TERMINAL VERBATIM)
