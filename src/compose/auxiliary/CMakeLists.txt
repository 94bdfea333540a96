resolvent_sources(
  ams.cpp cpr.cpp decoupling.cpp nodal_spaces.cpp tiled_matrix.cpp
  GPU kernels.cu)
