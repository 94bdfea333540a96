resolvent_test(solver
  automatic_test.cpp planner_test.cpp
  behaviour_test.cpp callbacks_test.cpp contract_test.cpp least_squares_test.cpp null_space_test.cpp options_test.cpp
  preconditioners_test.cpp resident_test.cpp settings_test.cpp ../multigrid/problems.cpp watching_test.cpp)
resolvent_test(accuracy accuracy_test.cpp units_test.cpp)
