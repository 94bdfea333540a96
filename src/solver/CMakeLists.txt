add_subdirectory(check)
resolvent_sources(
  choice.cpp direct_solve.cpp options.cpp preconditioning.cpp report.cpp
  solver.cpp solver_settings.cpp solver_state.cpp solver_view.cpp system_matrix.cpp workspace.cpp
  option_parser.cpp option_table.cpp option_values.cpp petsc_only.cpp
  complex_parts.cpp escalation.cpp findings.cpp ladder.cpp recipe.cpp rungs.cpp solver_attempts.cpp
  solver_precondition.cpp subdomain_solves.cpp
  GPU kernels.cu)
