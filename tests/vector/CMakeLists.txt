resolvent_test(vector
  device_scalar_test.cpp edge_cases_test.cpp functions_test.cpp grid_test.cpp listed_entries_test.cpp new_values_test.cpp
  replaced_memory_test.cpp users_memory_test.cpp)
if(RESOLVENT_GPU_RUNTIME)
  target_sources(vector_test PRIVATE gpu_test.cpp)
  target_link_libraries(vector_test PRIVATE ${RESOLVENT_GPU_RUNTIME})
endif()
