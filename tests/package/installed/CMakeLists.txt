# A user's project in one language, C, CXX or Fortran, which finds the installed package.
cmake_minimum_required(VERSION 3.20)
project(User LANGUAGES ${LANGUAGE})

find_package(Resolvent ${WANTED_VERSION} REQUIRED)

set(C_sources ${EXAMPLES}/from_c.c)
set(CXX_sources ${EXAMPLES}/time_stepping.cpp)
set(Fortran_sources ${EXAMPLES}/from_fortran.f90 ${Resolvent_FORTRAN_SOURCE})
add_executable(user ${${LANGUAGE}_sources})
target_link_libraries(user PRIVATE Resolvent::resolvent)
