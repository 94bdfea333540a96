resolvent_sources(
  column_kernels.cpp equilibration.cpp factor_watch.cpp hints.cpp local_solver.cpp matrix_source.cpp node.cpp
  edge_mesh.cpp field_hints.cpp null_space.cpp
  GPU kernels.cu)
