resolvent_sources(eigensystem.cpp projected_matrix.cpp)
