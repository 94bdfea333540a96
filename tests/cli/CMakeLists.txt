find_package(nlohmann_json REQUIRED)

resolvent_test(cli demo_test.cpp eigenpairs_test.cpp files_test.cpp names_test.cpp options_page_test.cpp program_test.cpp terminal_test.cpp)
add_dependencies(cli_test resolvent_cli)
target_link_libraries(cli_test PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(cli_test PRIVATE
  RESOLVENT_OPTIONS_PAGE="${PROJECT_SOURCE_DIR}/docs/options.md"
  RESOLVENT_PROGRAM="$<TARGET_FILE:resolvent_cli>"
  RESOLVENT_SAMPLE="${PROJECT_SOURCE_DIR}/examples/plate.mtx")
