# Fortran, for the examples and the tests, if there is a compiler. The library itself needs none.

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  if(RESOLVENT_MPI)
    find_package(MPI QUIET COMPONENTS Fortran)
  endif()
endif()

# A program that compiles the module as a user's does. With MPI it runs on several ranks.
function(resolvent_fortran_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program MPI "" "")
  set(modules ${PROJECT_SOURCE_DIR}/include/resolvent)
  add_executable(${name} ${modules}/resolvent.f90 ${program_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE Resolvent::resolvent)
  if(program_MPI)
    target_sources(${name} PRIVATE ${modules}/resolvent_mpi.f90)
    target_link_libraries(${name} PRIVATE Resolvent::mpi MPI::MPI_Fortran)
  endif()
  # CMake does not see which files Fortran includes.
  file(GLOB included ${modules}/fortran/*.inc)
  set_source_files_properties(${modules}/resolvent.f90 PROPERTIES OBJECT_DEPENDS "${included}")
  set_target_properties(${name} PROPERTIES Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}_modules)
endfunction()
