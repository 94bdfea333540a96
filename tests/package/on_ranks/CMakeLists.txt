# A user's project on several ranks in one language, C, CXX or Fortran, which finds the installed package.
cmake_minimum_required(VERSION 3.20)
project(User LANGUAGES ${LANGUAGE})

find_package(Resolvent REQUIRED COMPONENTS mpi)

set(C_sources ${EXAMPLES}/newton.c)
set(CXX_sources ${EXAMPLES}/distributed.cpp)
set(Fortran_sources ${EXAMPLES}/newton.f90 ${Resolvent_FORTRAN_SOURCE} ${Resolvent_FORTRAN_MPI_SOURCE})
add_executable(user ${${LANGUAGE}_sources})
target_link_libraries(user PRIVATE Resolvent::mpi m)
