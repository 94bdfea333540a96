# A sanitized library cannot be loaded by a plain program.
if(RESOLVENT_INSTALL AND NOT RESOLVENT_SANITIZE)
  add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
  set_tests_properties(package PROPERTIES ENVIRONMENT "${mpi_test_environment}")
endif()
