resolvent_test(platform fork_test.cpp gpu_test.cpp)

add_test(NAME architectures COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.cmake)
add_test(NAME gpu_check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu_check_test.sh ${PROJECT_SOURCE_DIR}/tools/gpu-check)

# AddressSanitizer maps terabytes.
if(NOT RESOLVENT_SANITIZE)
  add_test(NAME address_space COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/address_space_test.sh $<TARGET_FILE:resolvent_cli>)
endif()

# The guard's own source, with a stand-in that has the driver's name. Both keep out of bin/ and lib/.
if(RESOLVENT_CUDA)
  add_library(fake_driver SHARED fake_driver.cpp)
  target_include_directories(fake_driver PUBLIC ..)
  target_include_directories(fake_driver SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(fake_driver PUBLIC resolvent_internals)
  set_target_properties(fake_driver PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  add_executable(device_guard_test device_guard_test.cpp ${PROJECT_SOURCE_DIR}/src/backend/gpu/device_guard.cpp)
  target_link_libraries(device_guard_test PRIVATE fake_driver GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
  target_compile_options(device_guard_test PRIVATE -O0)
  set_target_properties(device_guard_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME device_guard COMMAND device_guard_test --gtest_brief=1)
endif()
