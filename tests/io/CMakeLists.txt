resolvent_test(io petsc_binary_test.cpp text_formats_test.cpp writing_test.cpp)
