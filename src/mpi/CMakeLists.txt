# A library of its own, so that a program on one rank never loads MPI.
add_library(resolvent_mpi SHARED context.cpp mpi_network.cpp)
add_library(Resolvent::mpi ALIAS resolvent_mpi)
set_target_properties(resolvent_mpi PROPERTIES EXPORT_NAME mpi)
target_link_libraries(resolvent_mpi PUBLIC resolvent MPI::MPI_CXX PRIVATE resolvent_internals)
target_link_options(resolvent_mpi PRIVATE LINKER:--no-undefined)
