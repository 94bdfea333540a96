resolvent_test(factor complete_test.cpp scaling_test.cpp tree_test.cpp dissection_test.cpp
  factorisation_test.cpp fronts_test.cpp precision_test.cpp reducible_test.cpp reference.cpp watch_test.cpp)
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O1)
resolvent_test(refactor refactor_test.cpp precision_test.cpp reference.cpp)
