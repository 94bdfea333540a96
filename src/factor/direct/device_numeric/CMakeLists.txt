resolvent_sources(
  arena_layout.cpp front_plan.cpp frontal_factors.cpp frontal_sweeps.cpp host_copy.cpp
  tile_lists.cpp
  GPU kernels.cu)
