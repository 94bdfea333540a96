# These loops run on the host, so unlike the rest of the folder they are fully optimised.
resolvent_sources(
  assembly_tree.cpp diagonal_blocks.cpp scaling.cpp
  host/dense_kernels.cpp host/factoriser.cpp host/front.cpp host/kept_scaling.cpp host/memory_limit.cpp
  host/multifrontal.cpp host/stages.cpp host/substitution.cpp)
set_source_files_properties(host/dense_kernels.cpp TARGET_DIRECTORY resolvent PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
add_subdirectory(device_analysis)
add_subdirectory(device_numeric)
