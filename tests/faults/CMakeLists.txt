resolvent_test(faults allocations_test.cpp endurance_test.cpp full_disk_test.cpp ../multigrid/problems.cpp)
