resolvent_sources(
  analysis.cpp batch_solver.cpp dense.cpp dissection.cpp launch.cpp one_by_one.cpp pattern.cpp settings.cpp
  sparse.cpp
  GPU kernels.cu)
