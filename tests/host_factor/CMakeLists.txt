resolvent_test(host_factor dense_kernels_test.cpp incomplete_test.cpp memory_limit_test.cpp orderings_test.cpp reference.cpp)
# The reference's arithmetic takes most of the time.
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O1)
