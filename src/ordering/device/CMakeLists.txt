resolvent_sources(
  band.cpp coarsening.cpp components.cpp compression.cpp contraction.cpp dissection.cpp distances.cpp
  edge_tables.cpp elimination.cpp flow.cpp levels.cpp potential.cpp separators.cpp splitting.cpp subgraph.cpp
  sweep.cpp
  GPU kernels.cu)
