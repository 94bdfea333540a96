resolvent_distributed_test(distributed_solver
  accuracy_test.cpp failures_test.cpp fieldsplit_test.cpp methods_test.cpp multigrid_test.cpp nodes_test.cpp subdomains_test.cpp
  ../../multigrid/problems.cpp)
target_link_libraries(distributed_solver_mpitest PRIVATE node_contract)
resolvent_distributed_test(distributed_auxiliary auxiliary_test.cpp)
resolvent_distributed_test(distributed_eigenpairs eigenpairs_test.cpp)
