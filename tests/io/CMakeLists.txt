resolvent_test(io
  archive_test.cpp containers_test.cpp harwell_boeing_test.cpp matlab_test.cpp numpy_test.cpp octave_test.cpp
  petsc_binary_test.cpp round_trip_test.cpp table_test.cpp text_formats_test.cpp writing_test.cpp)
target_include_directories(io_test SYSTEM PRIVATE ${MATIO_INCLUDE_DIR})
if(NOT RESOLVENT_SANITIZE)
  target_sources(io_test PRIVATE host_symbols.cpp)
  # Its stand-ins clash with the declarations that the tests include.
  set_source_files_properties(host_symbols.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_options(io_test PRIVATE LINKER:--export-dynamic)
endif()
