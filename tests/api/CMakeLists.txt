# What was released must go on working. Add new names here, and change none.
resolvent_test(api c_names.cpp containers.cpp enumerators_test.cpp options_test.cpp solvers.cpp)
if(RESOLVENT_MPI)
  add_library(api_mpi MODULE mpi.cpp)
  target_link_libraries(api_mpi PRIVATE resolvent_mpi)
  target_compile_options(api_mpi PRIVATE -O0)
  target_link_options(api_mpi PRIVATE LINKER:--no-undefined)
endif()

add_test(NAME symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols_test.sh ${PROJECT_SOURCE_DIR}/include/resolvent
  "$<TARGET_FILE:resolvent>$<$<BOOL:${RESOLVENT_MPI}>:;$<TARGET_FILE:resolvent_mpi>>" COMMAND_EXPAND_LISTS)
