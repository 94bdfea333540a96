# A user's project on several ranks, which finds the installed package.
cmake_minimum_required(VERSION 3.20)
project(User LANGUAGES CXX)

find_package(Resolvent REQUIRED COMPONENTS mpi)

add_executable(user ${EXAMPLES}/distributed.cpp)
target_link_libraries(user PRIVATE Resolvent::mpi)
