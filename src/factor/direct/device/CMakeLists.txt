resolvent_sources(
  borders.cpp column_borders.cpp common_ancestors.cpp elimination_tree.cpp entries.cpp postorder.cpp siblings.cpp
  supernodes.cpp
  GPU tree_kernels.cu)
