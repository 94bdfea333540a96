find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(resolvent_cli
  convert.cpp
  devices.cpp
  history_plot.cpp
  info.cpp
  interrupt.cpp
  linear_system.cpp
  main.cpp
  pattern_plot.cpp
  solve.cpp
  solve_report.cpp
  solve_watcher.cpp
  status_line.cpp
  svg.cpp)
set_target_properties(resolvent_cli PROPERTIES OUTPUT_NAME resolvent)
target_link_libraries(resolvent_cli PRIVATE resolvent CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(resolvent_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)  # Plots are written by io/output_file.hpp.
target_compile_definitions(resolvent_cli PRIVATE RESOLVENT_VERSION="${PROJECT_VERSION}")
# The time is spent in the library, and the parser and JSON headers are slow to optimise.
target_compile_options(resolvent_cli PRIVATE -Og)
