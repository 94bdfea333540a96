resolvent_test(io
  containers_test.cpp harwell_boeing_test.cpp petsc_binary_test.cpp round_trip_test.cpp text_formats_test.cpp writing_test.cpp)
