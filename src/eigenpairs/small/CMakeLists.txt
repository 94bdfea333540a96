resolvent_sources(eigensystem.cpp small_matrix.cpp)
