# These loops run on the host, so unlike the rest of the folder they are fully optimised.
resolvent_sources(
  assembly_tree.cpp dense_kernels.cpp factoriser.cpp front.cpp host_substitution.cpp kept_scaling.cpp multifrontal.cpp
  scaling.cpp)
set_source_files_properties(dense_kernels.cpp TARGET_DIRECTORY resolvent PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)
add_subdirectory(device)
add_subdirectory(fronts)
