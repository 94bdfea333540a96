# The tests on several ranks share it.
add_library(node_contract STATIC node_contract.cpp)
target_link_libraries(node_contract PRIVATE test_support)
target_compile_options(node_contract PRIVATE -O0)

resolvent_test(solver
  automatic_test.cpp planner_test.cpp
  behaviour_test.cpp callbacks_test.cpp contract_test.cpp least_squares_test.cpp null_space_test.cpp options_test.cpp
  preconditioners_test.cpp resident_test.cpp settings_test.cpp ../multigrid/problems.cpp watching_test.cpp)
resolvent_test(auxiliary ams_test.cpp blocks_test.cpp cpr_test.cpp)
resolvent_test(accuracy accuracy_test.cpp units_test.cpp)
resolvent_test(fieldsplit fieldsplit_test.cpp)
resolvent_test(nodes nodes_test.cpp ../multigrid/problems.cpp)
target_link_libraries(nodes_test PRIVATE node_contract)
