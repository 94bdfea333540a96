resolvent_sources(
  checked_solve.cpp choice.cpp options.cpp report.cpp solver.cpp solver_state.cpp verdict.cpp
  GPU kernels.cu)
