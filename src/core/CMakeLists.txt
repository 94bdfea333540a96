resolvent_sources(
  algorithms.cpp buffer.cpp communicator.cpp context.cpp distributed_window.cpp fault.cpp global_sums.cpp
  interval_set.cpp launch.cpp log.cpp message_transport.cpp mirror.cpp operation.cpp row_layout.cpp
  shared_library.cpp window.cpp
  GPU algorithms.cu global_sums.cu)

# A static zlib is linked in, and then stays inside the library.
find_package(ZLIB REQUIRED)
if(NOT ZLIB_LIBRARIES MATCHES "\\.a$")
  list(GET ZLIB_LIBRARIES -1 zlib_library)
  resolvent_sources(zlib_calls.cpp)
  resolvent_loads(zlib_calls.cpp ZLIB ${zlib_library})
endif()
