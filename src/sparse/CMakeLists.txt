resolvent_sources(
  blocks.cpp conversions.cpp diagonal.cpp entrywise.cpp measures.cpp sparse_matrix.cpp sparse_storage.cpp
  assembly/assemblers.cpp assembly/assembly.cpp assembly/block_pattern.cpp
  derived/derivation.cpp derived/derived.cpp derived/derived_blocks.cpp derived/matrix_product.cpp
  derived/block_matrix.cpp derived/cpu_matrix_product.cpp derived/dense_blocks.cpp derived/sparse_operations.cpp
  derived/long_product_rows.cpp
  pattern/patterns.cpp pattern/transpose.cpp
  product/cpu_product.cpp product/packed_matrix.cpp product/products.cpp product/row_plan.cpp
  product/sampled_product.cpp product/sparse_operator.cpp
  GPU conversion_kernels.cu operations.cu product/product.cu product/sampled_product.cu setup.cu)
add_subdirectory(split)

# It instantiates the whole class, whose other members are instantiated where they are defined.
set_source_files_properties(sparse_matrix.cpp TARGET_DIRECTORY resolvent PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Clang declines to unroll a loop of the panel product, which can cost only speed.
set_source_files_properties(product/product.cu TARGET_DIRECTORY resolvent
  PROPERTIES COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:HIP>:-Wno-pass-failed>)
