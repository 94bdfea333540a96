resolvent_sources(
  construction.cpp ghost_rows.cpp joined_rows.cpp split_matrix.cpp split_operator.cpp
  host_readable.cpp split_measures.cpp split_product.cpp split_triplets.cpp
  split_assembly.cpp split_changes.cpp split_diagonal.cpp split_duplicate.cpp
  GPU diagonal_kernels.cu kernels.cu)
