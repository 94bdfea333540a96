resolvent_sources(
  coarsest.cpp cycle.cpp gamg.cpp hierarchy.cpp multigrid_node.cpp
  padded_blocks.cpp scaled_cycle.cpp smoothing/smoother.cpp units.cpp
  coarsening/across_ranks.cpp coarsening/aggregation.cpp coarsening/prolongation.cpp
  coarsening/smoothed_aggregation.cpp coarsening/transfer.cpp
  elasticity/dilation.cpp elasticity/rigid_body_modes.cpp
  product/adjoint_level_matrix.cpp product/level_blocks.cpp product/level_matrix.cpp
  GPU cycle.cu setup.cu)
