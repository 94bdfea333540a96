resolvent_sources(
  column_counts.cpp cuthill_mckee.cpp graph.cpp least_fill.cpp matching.cpp minimum_degree.cpp
  nested_dissection.cpp separator.cpp)
add_subdirectory(device)

# Eigen's namespace is renamed, so that a user's own Eigen, of another version or alignment, cannot replace our
# instantiations when the library is loaded. -O2 keeps the cold build short.
function(resolvent_uses_eigen source)
  find_package(Eigen3 REQUIRED NO_MODULE)  # Asked for 3.4, Eigen 5 would refuse.
  if(Eigen3_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Eigen 3.4 or later is needed, but ${Eigen3_DIR} has ${Eigen3_VERSION}")
  endif()
  get_target_property(eigen_folders Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
  set_source_files_properties(${source} TARGET_DIRECTORY resolvent PROPERTIES
    COMPILE_DEFINITIONS "EIGEN_MPL2_ONLY;EIGEN_DONT_PARALLELIZE;Eigen=resolvent_eigen"
    COMPILE_OPTIONS "-isystem${eigen_folders};$<$<CONFIG:Release>:-O2>")
endfunction()
resolvent_uses_eigen(minimum_degree.cpp)
