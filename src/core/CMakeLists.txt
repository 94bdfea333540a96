resolvent_sources(context.cpp interval_set.cpp log.cpp mirror.cpp operation.cpp window.cpp)
