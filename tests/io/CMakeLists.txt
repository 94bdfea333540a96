resolvent_test(io containers_test.cpp petsc_binary_test.cpp text_formats_test.cpp writing_test.cpp)
