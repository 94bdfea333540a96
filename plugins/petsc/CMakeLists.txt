# PETSc is the one under PETSC_DIR and PETSC_ARCH, or else the one that pkg-config knows.
find_package(PkgConfig QUIET)
if(DEFINED ENV{PETSC_DIR})
  list(PREPEND CMAKE_PREFIX_PATH $ENV{PETSC_DIR}/$ENV{PETSC_ARCH} $ENV{PETSC_DIR})
endif()
if(PkgConfig_FOUND)
  pkg_check_modules(PETSc QUIET IMPORTED_TARGET GLOBAL PETSc>=3.18)
endif()
if(NOT PETSc_FOUND)
  message(STATUS "Building without the PETSc plug-in: PETSc 3.18 or later was not found")
  return()
endif()

find_file(petsc_configuration petscconf.h PATHS ${PETSc_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(STRINGS ${petsc_configuration} unsuited REGEX "define PETSC_(HAVE_MPIUNI|USE_REAL___)")
if(unsuited OR NOT TARGET resolvent_mpi)
  message(STATUS "Building without the PETSc plug-in: it needs MPI, and single or double precision")
  return()
endif()
message(STATUS "Building the PETSc plug-in for PETSc ${PETSc_VERSION} in ${PETSc_PREFIX}")
target_link_libraries(PkgConfig::PETSc INTERFACE MPI::MPI_CXX)

add_library(resolvent_petsc MODULE
  device.cpp
  errors.cpp
  operands/followed_block.cpp
  operands/followed_matrix.cpp
  help.cpp
  ksp.cpp
  ksp_hooks.cpp
  operands/null_spaces.cpp
  pc.cpp
  pc_hooks.cpp
  register.cpp
  settings.cpp
  singular_solve.cpp
  system.cpp
  operands/vectors.cpp
  watch.cpp)
target_include_directories(resolvent_petsc PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(resolvent_petsc PRIVATE resolvent_mpi PkgConfig::PETSc)
# PETSc unloads it as it finishes, while OpenMP's threads still run the code that it brought in.
target_link_options(resolvent_petsc PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
resolvent_limit_exports(resolvent_petsc)
add_dependencies(resolvent_plugins resolvent_petsc)
