resolvent_sources(
  block_triangular.cpp column_counts.cpp cuthill_mckee.cpp graph.cpp least_fill.cpp matching.cpp minimum_degree.cpp)
add_subdirectory(dissection)
