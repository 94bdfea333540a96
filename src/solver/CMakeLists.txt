add_subdirectory(check)
resolvent_sources(
  attempts.cpp complex_parts.cpp inputs.cpp oriented_system.cpp preconditioner_tree.cpp report.cpp set_up.cpp
  solver.cpp solver_state.cpp view.cpp
  automatic/candidate.cpp automatic/contenders.cpp automatic/cost_model.cpp automatic/escalation.cpp
  automatic/factor_stages.cpp automatic/growth.cpp automatic/likely_iterations.cpp automatic/matrix_survey.cpp
  automatic/method_choice.cpp automatic/planner.cpp automatic/stages.cpp
  dense/direct_solve.cpp
  dirichlet/decoupled_matrix.cpp dirichlet/left_null_space.cpp dirichlet/lifted_iteration.cpp
  GPU kernels.cu dirichlet/kernels.cu)
