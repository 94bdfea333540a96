resolvent_sources(
  assemblers.cpp assembly.cpp block_pattern.cpp blocks.cpp conversions.cpp cpu_product.cpp derivation.cpp derived.cpp
  derived_blocks.cpp diagonal.cpp entrywise.cpp matrix_product.cpp measures.cpp packed_matrix.cpp patterns.cpp
  products.cpp row_plan.cpp sparse_matrix.cpp sparse_operations.cpp sparse_operator.cpp sparse_storage.cpp transpose.cpp
  GPU conversion_kernels.cu operations.cu product.cu setup.cu)
add_subdirectory(split)

# It instantiates the whole class, whose other members are instantiated where they are defined.
set_source_files_properties(sparse_matrix.cpp TARGET_DIRECTORY resolvent PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Clang declines to unroll a loop of the panel product, which can cost only speed.
set_source_files_properties(product.cu TARGET_DIRECTORY resolvent
  PROPERTIES COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:HIP>:-Wno-pass-failed>)
