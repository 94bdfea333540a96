resolvent_sources(context.cpp factors.cpp matrix.cpp solver.cpp status.cpp)
set_source_files_properties(status.cpp TARGET_DIRECTORY resolvent
  PROPERTIES COMPILE_DEFINITIONS RESOLVENT_VERSION="${PROJECT_VERSION}")
