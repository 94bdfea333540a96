resolvent_sources(
  elimination.cpp factor_node.cpp factor_pattern.cpp factorisation.cpp host_factorisation.cpp plan.cpp
  sparse_factorisation.cpp
  triangular/factor_operator.cpp triangular/schedule.cpp triangular/sweep_layout.cpp triangular/triangle.cpp
  triangular/triangular_solver.cpp
  incomplete/device_factorisation.cpp incomplete/icc.cpp incomplete/ilu.cpp
  incomplete/red_black.cpp incomplete/sor.cpp
  direct/cholesky.cpp direct/complete.cpp direct/forecast.cpp direct/lu.cpp direct/qr.cpp
  GPU analysis.cu numeric.cu triangular/sweep.cu)
resolvent_uses_eigen(direct/complete.cpp)
add_subdirectory(incomplete)
