resolvent_sources(
  assembly.cpp conversions.cpp cpu_product.cpp packed_matrix.cpp row_plan.cpp sparse_matrix.cpp
  sparse_operator.cpp sparse_storage.cpp transpose.cpp
  GPU conversion_kernels.cu product.cu setup.cu)
