resolvent_sources(
  borders.cpp column_borders.cpp common_ancestors.cpp elimination_tree.cpp entries.cpp postorder.cpp siblings.cpp
  supernodes.cpp
  device_order.cpp device_scaling.cpp matched_rows.cpp pairing.cpp shifts.cpp symmetric_graph.cpp
  GPU scaling_kernels.cu tree_kernels.cu)
