resolvent_sources(
  checked_solve.cpp choice.cpp direct_solve.cpp options.cpp preconditioning.cpp probes.cpp report.cpp
  residual_meter.cpp solver.cpp solver_settings.cpp solver_state.cpp system_matrix.cpp verdict.cpp
  GPU kernels.cu)
