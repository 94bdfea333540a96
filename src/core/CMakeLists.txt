resolvent_sources(
  algorithms.cpp context.cpp interval_set.cpp log.cpp mirror.cpp operation.cpp window.cpp
  GPU algorithms.cu)
