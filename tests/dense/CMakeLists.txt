resolvent_test(dense
  conversions_test.cpp direct_solve_test.cpp factorisations_test.cpp memory_test.cpp operations_test.cpp
  refactoring_test.cpp reference.cpp)
# The reference's arithmetic takes most of the time.
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O1)
if(RESOLVENT_GPU_RUNTIME)
  target_sources(dense_test PRIVATE gpu_test.cpp)
  target_link_libraries(dense_test PRIVATE ${RESOLVENT_GPU_RUNTIME})
endif()
