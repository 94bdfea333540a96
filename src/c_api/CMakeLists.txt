resolvent_sources(
  callbacks.cpp context.cpp factors.cpp hints.cpp indices.cpp matrix.cpp shape.cpp solver.cpp solving.cpp status.cpp)
set_source_files_properties(status.cpp TARGET_DIRECTORY resolvent
  PROPERTIES COMPILE_DEFINITIONS RESOLVENT_VERSION="${PROJECT_VERSION}")
