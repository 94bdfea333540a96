if(RESOLVENT_SANITIZE)
  message(STATUS "Not testing the isolation of dependencies: the sanitizers forbid deep binding")
  return()
endif()

find_package(fmt REQUIRED)
add_executable(host_program host_program.cpp rivals.cpp)
target_include_directories(host_program PRIVATE ..)
target_link_libraries(host_program PRIVATE resolvent fmt::fmt GTest::gtest_main ${CMAKE_DL_LIBS})
target_compile_options(host_program PRIVATE -O0)
set_target_properties(host_program PROPERTIES ENABLE_EXPORTS ON UNITY_BUILD OFF)
add_test(NAME isolation COMMAND host_program --gtest_brief=1)

# Runs the program with a library that it has loaded before ours.
function(resolvent_isolation_test name library filter)
  add_test(NAME isolation_${name} COMMAND host_program --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(isolation_${name} PROPERTIES ENVIRONMENT LD_PRELOAD=${library})
endfunction()

add_library(other_allocator MODULE other_allocator.cpp)
resolvent_isolation_test(with_other_allocator $<TARGET_FILE:other_allocator> *)

add_library(asking_library MODULE asking_library.cpp)
target_compile_options(asking_library PRIVATE -O0)
target_link_options(asking_library PRIVATE LINKER:-soname,libasking.so.1.2)
add_test(NAME soname COMMAND ${CMAKE_COMMAND} -DCMAKE_OBJDUMP=${CMAKE_OBJDUMP} -Dlibrary=$<TARGET_FILE:asking_library>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/soname_test.cmake)

add_executable(fixed_address_program fixed_address_program.cpp)
add_dependencies(fixed_address_program asking_library)
target_compile_definitions(fixed_address_program PRIVATE ASKING_LIBRARY="$<TARGET_FILE:asking_library>")
target_compile_options(fixed_address_program PRIVATE -fno-pie)
target_link_options(fixed_address_program PRIVATE -no-pie)
target_link_libraries(fixed_address_program PRIVATE resolvent resolvent_internals)
set_target_properties(fixed_address_program PROPERTIES ENABLE_EXPORTS ON POSITION_INDEPENDENT_CODE OFF)
add_test(NAME isolation_without_pie COMMAND fixed_address_program)
set_tests_properties(isolation_without_pie PROPERTIES PASS_REGULAR_EXPRESSION "the library")
add_test(NAME isolation_without_pie_with_other_allocator COMMAND fixed_address_program)
set_tests_properties(isolation_without_pie_with_other_allocator PROPERTIES
  ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:other_allocator> PASS_REGULAR_EXPRESSION "the program")
