# These loops run on the host, so unlike the rest of the folder they are fully optimised.
resolvent_sources(
  diagonal_blocks.cpp front_shapes.cpp
  host/dense_kernels.cpp host/front.cpp host/memory_limit.cpp host/multifrontal.cpp host/stages.cpp
  host/substitution.cpp host/subtrees.cpp)
set_source_files_properties(host/dense_kernels.cpp TARGET_DIRECTORY resolvent PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
add_subdirectory(analysis)
add_subdirectory(device_numeric)
