resolvent_sources(
  across_ranks.cpp aggregation.cpp coarsest.cpp hierarchy.cpp hints.cpp level_matrix.cpp multigrid.cpp
  prolongation.cpp scaled_cycle.cpp smoother.cpp transfer.cpp
  GPU coarsening.cu cycle.cu)
