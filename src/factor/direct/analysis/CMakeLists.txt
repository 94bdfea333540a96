resolvent_sources(
  tree/borders.cpp tree/column_borders.cpp tree/common_ancestors.cpp tree/elimination_tree.cpp entries.cpp
  tree/postorder.cpp tree/siblings.cpp
  tree/supernodes.cpp
  order.cpp scaling/scaling.cpp scaling/matched_rows.cpp scaling/matching.cpp scaling/pairing.cpp
  scaling/shifts.cpp scaling/symmetric_graph.cpp scaling/transversal.cpp
  GPU scaling/scaling_kernels.cu tree/tree_kernels.cu)
