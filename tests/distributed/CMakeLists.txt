add_subdirectory(solver)
add_subdirectory(sparse)
add_subdirectory(transport)
