find_package(nlohmann_json REQUIRED)

resolvent_test(cli program_test.cpp terminal_test.cpp)
add_dependencies(cli_test resolvent_cli)
target_link_libraries(cli_test PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE
  RESOLVENT_PROGRAM="$<TARGET_FILE:resolvent_cli>"
  RESOLVENT_SAMPLE="${PROJECT_SOURCE_DIR}/examples/plate.mtx")
