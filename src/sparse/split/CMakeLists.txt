resolvent_sources(
  block_selection.cpp construction.cpp ghost_rows.cpp host_readable.cpp joined_rows.cpp listed_indices.cpp
  split_assembly.cpp split_matrix.cpp split_operator.cpp split_triplets.cpp
  GPU kernels.cu)
