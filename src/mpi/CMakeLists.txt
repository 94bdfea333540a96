# A library of its own, so that a program on one rank never loads MPI.
add_library(resolvent_mpi SHARED
  c_context.cpp chunk_allocator.cpp context.cpp gpu_awareness.cpp launcher_place.cpp mpi_network.cpp)
add_library(Resolvent::mpi ALIAS resolvent_mpi)
set_target_properties(resolvent_mpi PROPERTIES EXPORT_NAME mpi)
# The installed package adds MPI itself, for the languages of the user's project.
target_link_libraries(resolvent_mpi PUBLIC resolvent $<BUILD_INTERFACE:MPI::MPI_CXX> PRIVATE resolvent_internals)
target_link_options(resolvent_mpi PRIVATE LINKER:--no-undefined)
target_compile_definitions(resolvent_mpi PRIVATE
  RESOLVENT_HAS_NCCL=$<BOOL:${RESOLVENT_NCCL}> RESOLVENT_HAS_NVSHMEM=$<BOOL:${RESOLVENT_NVSHMEM}>)

if(RESOLVENT_NCCL OR RESOLVENT_NVSHMEM)
  target_sources(resolvent_mpi PRIVATE rank_sum.cu side_stream.cpp)
  target_link_libraries(resolvent_mpi PRIVATE CUDA::cudart_static)
endif()
if(RESOLVENT_NCCL)
  target_sources(resolvent_mpi PRIVATE nccl_group.cpp nccl_transport.cpp)
  target_include_directories(resolvent_mpi SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  set_source_files_properties(nccl_group.cpp PROPERTIES COMPILE_DEFINITIONS RESOLVENT_NCCL_FOLDER="${NCCL_FOLDER}")
endif()
if(RESOLVENT_NVSHMEM)
  target_sources(resolvent_mpi PRIVATE nvshmem_transport.cpp nvshmem_world.cpp one_sided_route.cpp symmetric_heap.cpp)
  # NVSHMEM's header includes libcu++, which has had a folder of its own since CUDA 13.
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE libcudacxx_folders)
  target_include_directories(resolvent_mpi SYSTEM PRIVATE ${NVSHMEM_INCLUDE_DIR} ${libcudacxx_folders})
  set_source_files_properties(nvshmem_world.cpp
    PROPERTIES COMPILE_DEFINITIONS RESOLVENT_NVSHMEM_FOLDER="${NVSHMEM_FOLDER}")
endif()
