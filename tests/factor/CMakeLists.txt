resolvent_test(factor complete_test.cpp dissection_test.cpp factorisation_test.cpp reference.cpp)
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O1)
