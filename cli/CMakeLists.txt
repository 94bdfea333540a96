find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(resolvent_cli
  collectives.cpp
  column_file.cpp
  convert.cpp
  devices.cpp
  history_plot.cpp
  info.cpp
  interrupt.cpp
  launcher.cpp
  linear_system.cpp
  main.cpp
  pattern_plot.cpp
  ranks.cpp
  solve.cpp
  solve_report.cpp
  solve_watcher.cpp
  status_line.cpp
  svg.cpp)
set_target_properties(resolvent_cli PROPERTIES OUTPUT_NAME resolvent)
target_link_libraries(resolvent_cli PRIVATE resolvent CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  ${CMAKE_DL_LIBS})
# The rest use only the public headers. These share errors between ranks, look for a right-hand side that was
# passed over, and write a plot whole or not at all.
set_source_files_properties(collectives.cpp linear_system.cpp svg.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(resolvent_cli PRIVATE RESOLVENT_VERSION="${PROJECT_VERSION}")
# The time is spent in the library, and the parser and JSON headers are slow to optimise.
target_compile_options(resolvent_cli PRIVATE -Og)

if(RESOLVENT_MPI)
  add_library(resolvent_cli_mpi MODULE mpi_world.cpp)
  target_link_libraries(resolvent_cli_mpi PRIVATE resolvent_mpi)
  add_dependencies(resolvent_cli resolvent_cli_mpi)
  target_compile_definitions(resolvent_cli PRIVATE RESOLVENT_MPI_MODULE="$<TARGET_FILE_NAME:resolvent_cli_mpi>")
endif()
