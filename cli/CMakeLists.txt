find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_executable(resolvent_cli
  ranks/collectives.cpp
  column_file.cpp
  convert.cpp
  demo.cpp
  devices.cpp
  eigenpairs.cpp
  field_file.cpp
  furnace_wall.cpp
  output/history_plot.cpp
  info.cpp
  interrupt.cpp
  ranks/launcher.cpp
  edge_mesh_files.cpp linear_system.cpp
  main.cpp
  output/pattern_plot.cpp
  ranks/ranks.cpp
  solve.cpp
  output/solve_report.cpp
  output/solve_watcher.cpp
  output/status_line.cpp
  output/svg.cpp)
set_target_properties(resolvent_cli PROPERTIES OUTPUT_NAME resolvent)
target_link_libraries(resolvent_cli PRIVATE resolvent CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  ${CMAKE_DL_LIBS})
# The rest use only the public headers. These share errors between ranks, look for a right-hand side that was
# passed over, and write a plot whole or not at all.
set_source_files_properties(ranks/collectives.cpp linear_system.cpp output/svg.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(resolvent_cli PRIVATE RESOLVENT_VERSION="${PROJECT_VERSION}")
# The time is spent in the library, and the parser and JSON headers are slow to optimise.
target_compile_options(resolvent_cli PRIVATE -Og)

if(RESOLVENT_MPI)
  add_library(resolvent_cli_mpi MODULE ranks/mpi_world.cpp)
  target_link_libraries(resolvent_cli_mpi PRIVATE resolvent_mpi)
  add_dependencies(resolvent_cli resolvent_cli_mpi)
  target_compile_definitions(resolvent_cli PRIVATE RESOLVENT_MPI_MODULE="$<TARGET_FILE_NAME:resolvent_cli_mpi>")
endif()
