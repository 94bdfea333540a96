find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(resolvent_cli
  convert.cpp
  devices.cpp
  info.cpp
  linear_system.cpp
  main.cpp
  solve.cpp
  solve_report.cpp)
set_target_properties(resolvent_cli PROPERTIES OUTPUT_NAME resolvent)
target_link_libraries(resolvent_cli PRIVATE resolvent CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(resolvent_cli PRIVATE RESOLVENT_VERSION="${PROJECT_VERSION}")
# The time is spent in the library, and the parser and JSON headers are slow to optimise.
target_compile_options(resolvent_cli PRIVATE -Og)
