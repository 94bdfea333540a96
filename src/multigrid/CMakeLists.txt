resolvent_sources(
  adjoint_level_matrix.cpp coarsest.cpp cycle.cpp gamg.cpp hierarchy.cpp level_matrix.cpp multigrid_node.cpp
  scaled_cycle.cpp smoothing/smoother.cpp units.cpp
  coarsening/across_ranks.cpp coarsening/aggregation.cpp coarsening/prolongation.cpp
  coarsening/smoothed_aggregation.cpp coarsening/transfer.cpp
  GPU cycle.cu setup.cu)
