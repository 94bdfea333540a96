add_subdirectory(solver)
add_subdirectory(sparse)
add_subdirectory(transport)
add_subdirectory(vector)
