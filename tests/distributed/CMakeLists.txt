add_subdirectory(solver)
