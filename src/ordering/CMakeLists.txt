resolvent_sources(
  column_counts.cpp cuthill_mckee.cpp graph.cpp matching.cpp minimum_degree.cpp nested_dissection.cpp)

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

option(RESOLVENT_METIS "Order by nested dissection, if METIS is found" ON)
find_library(METIS_LIBRARY metis)
find_path(METIS_INCLUDE_DIR metis.h)
if(RESOLVENT_METIS AND METIS_LIBRARY AND METIS_INCLUDE_DIR)
  target_include_directories(resolvent SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  set_source_files_properties(nested_dissection.cpp TARGET_DIRECTORY resolvent
    PROPERTIES COMPILE_DEFINITIONS RESOLVENT_HAS_METIS)
  if(METIS_LIBRARY MATCHES "\\.a$")
    target_link_libraries(resolvent PRIVATE ${METIS_LIBRARY})  # Its symbols stay inside the library.
  else()
    resolvent_loads(nested_dissection.cpp METIS ${METIS_LIBRARY})
  endif()
else()
  message(STATUS "Building without METIS, so without nested dissection")
endif()
