resolvent_test(solver behaviour_test.cpp contract_test.cpp options_test.cpp preconditioners_test.cpp)
