resolvent_test(multigrid convergence_test.cpp cycle_test.cpp dirichlet_test.cpp elasticity_test.cpp
  hard_matrices_test.cpp problems.cpp reuse_test.cpp)
