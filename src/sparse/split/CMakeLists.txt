resolvent_sources(
  construction.cpp ghost_rows.cpp joined_rows.cpp split_matrix.cpp split_operator.cpp
  GPU kernels.cu)
