resolvent_sources(
  algorithms.cpp buffer.cpp ranks/communicator.cpp context.cpp ranks/distributed_window.cpp ranks/fault.cpp
  ranks/global_sums.cpp memory/interval_set.cpp launch.cpp log.cpp ranks/message_transport.cpp memory/mirror.cpp
  operation.cpp row_layout.cpp shared_library.cpp memory/window.cpp
  GPU algorithms.cu ranks/global_sums.cu)

# A static zlib is linked in, and then stays inside the library.
find_package(ZLIB REQUIRED)
if(NOT ZLIB_LIBRARIES MATCHES "\\.a$")
  list(GET ZLIB_LIBRARIES -1 zlib_library)
  resolvent_sources(zlib_calls.cpp)
  resolvent_loads(zlib_calls.cpp ZLIB ${zlib_library})
endif()
