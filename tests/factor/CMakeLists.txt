resolvent_test(factor complete_test.cpp factorisation_test.cpp reference.cpp watch_test.cpp)
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O1)
