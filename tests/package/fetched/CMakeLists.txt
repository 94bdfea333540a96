# A user's project that builds Resolvent as a part of itself.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(Resolvent SOURCE_DIR ${CMAKE_CURRENT_LIST_DIR}/../../..)
FetchContent_MakeAvailable(Resolvent)

add_executable(user ${resolvent_SOURCE_DIR}/examples/time_stepping.cpp)
target_link_libraries(user PRIVATE Resolvent::resolvent)
