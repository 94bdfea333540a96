resolvent_sources(
  checked_solve.cpp choice.cpp direct_solve.cpp options.cpp report.cpp solver.cpp solver_state.cpp verdict.cpp
  GPU kernels.cu)
