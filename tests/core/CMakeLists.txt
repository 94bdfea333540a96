resolvent_test(core context_test.cpp interval_set_test.cpp log_test.cpp mirror_test.cpp sort_test.cpp)
