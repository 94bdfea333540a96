# Each peer's program is built only where its library is found, under CMAKE_PREFIX_PATH or in the system.

function(resolvent_peer name)
  add_executable(time_${name} time_${name}.cpp)
  target_link_libraries(time_${name} PRIVATE resolvent resolvent_internals CUDA::cudart ${ARGN})
  message(STATUS "Building the benchmark time_${name}")
endfunction()

# Makes the target peer::<name> if it finds the header and one of the libraries. Not all have a CMake package.
function(resolvent_find_peer name header)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  find_library(${name}_LIBRARY NAMES ${ARGN})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    add_library(peer::${name} UNKNOWN IMPORTED)
    set_target_properties(peer::${name} PROPERTIES
      IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
  endif()
endfunction()

resolvent_find_peer(amgx amgx_c.h amgxsh)
if(TARGET peer::amgx)
  resolvent_peer(amgx peer::amgx)
endif()

# A wheel's library has no name without its version.
resolvent_find_peer(cudss cudss.h cudss libcudss.so.1)
if(TARGET peer::cudss)
  resolvent_peer(cudss peer::cudss)
endif()

# hypre must be version 3, and both it and PETSc must have real doubles and 32-bit indices.
resolvent_find_peer(hypre HYPRE_config.h HYPRE)
if(TARGET peer::hypre)
  file(STRINGS ${hypre_INCLUDE_DIR}/HYPRE_config.h features
       REGEX "^#define HYPRE_(RELEASE_NUMBER|BIGINT|MIXEDINT|COMPLEX|SINGLE) ")
  if(features MATCHES "^#define HYPRE_RELEASE_NUMBER +3[0-9]+$")
    resolvent_peer(hypre peer::hypre $<TARGET_NAME_IF_EXISTS:MPI::MPI_CXX> CUDA::cublas CUDA::curand CUDA::cusolver
                   CUDA::cusparse)
  endif()
endif()

if(TARGET resolvent_petsc)
  get_target_property(petsc_folders PkgConfig::PETSc INTERFACE_INCLUDE_DIRECTORIES)
  find_file(petsc_configuration petscconf.h PATHS ${petsc_folders} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  file(STRINGS ${petsc_configuration} features
       REGEX "^#define PETSC_(HAVE_CUDA|USE_COMPLEX|USE_64BIT_INDICES|USE_REAL_SINGLE) ")
  if(features STREQUAL "#define PETSC_HAVE_CUDA 1")
    resolvent_peer(petsc PkgConfig::PETSc)
  endif()
endif()
