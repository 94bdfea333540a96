resolvent_sources(
  device_factorisation.cpp elimination.cpp factor_operator.cpp factor_pattern.cpp factorisation.cpp
  forecast.cpp host_factorisation.cpp plan.cpp schedule.cpp sparse_factorisation.cpp sweep_layout.cpp triangle.cpp
  triangular_solver.cpp
  GPU analysis.cu numeric.cu sweep.cu)

add_subdirectory(host)
