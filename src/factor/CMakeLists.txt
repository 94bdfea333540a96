resolvent_sources(
  elimination.cpp factor_node.cpp factor_pattern.cpp factorisation.cpp plan.cpp sparse_factorisation.cpp
  triangular/factor_operator.cpp triangular/schedule.cpp triangular/sweep_layout.cpp triangular/triangle.cpp
  triangular/triangular_solver.cpp
  incomplete/device_factorisation.cpp incomplete/icc.cpp incomplete/ilu.cpp incomplete/incomplete_factorisation.cpp
  incomplete/red_black.cpp incomplete/sor.cpp incomplete/threshold_factorisation.cpp
  direct/complete_factorisation.cpp direct/complete_types.cpp
  direct/mixed_precision.cpp direct/qr.cpp direct/readings.cpp direct/refinement.cpp
  GPU analysis.cu numeric.cu triangular/sweep.cu direct/kernels.cu)
resolvent_sources(incomplete/bilu.cpp GPU incomplete/bilu.cu)
add_subdirectory(direct)
add_subdirectory(incomplete)
