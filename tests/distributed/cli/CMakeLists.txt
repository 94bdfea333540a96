find_package(nlohmann_json REQUIRED)

# It starts the launcher itself.
resolvent_test(distributed_cli launched_test.cpp)
set_tests_properties(distributed_cli PROPERTIES ENVIRONMENT "${mpi_test_environment}" PROCESSORS 3 TIMEOUT 1200)
add_dependencies(distributed_cli_test resolvent_cli)
target_link_libraries(distributed_cli_test PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(distributed_cli_test PRIVATE
  RESOLVENT_LAUNCHER="${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG}"
  RESOLVENT_PROGRAM="$<TARGET_FILE:resolvent_cli>"
  RESOLVENT_SAMPLE="${PROJECT_SOURCE_DIR}/examples/plate.mtx")
