resolvent_sources(
  separator/band.cpp separator/batches.cpp separator/coarsening.cpp components.cpp compression.cpp contraction.cpp dissection.cpp
  separator/distances.cpp
  edge_tables.cpp elimination.cpp minimum_degree.cpp reduced_graph.cpp separator/flow.cpp separator/levels.cpp separator/potential.cpp
  separator/separators.cpp splitting.cpp subgraph.cpp
  separator/sweep.cpp
  GPU kernels.cu)
