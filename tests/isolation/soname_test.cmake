include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/soname.cmake)

resolvent_soname(soname ${library})
if(NOT soname STREQUAL "libasking.so.1.2")
  message(FATAL_ERROR "The SONAME of ${library} is read as ${soname}")
endif()
