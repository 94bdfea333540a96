resolvent_sources(combinations.cpp entrywise.cpp index_list.cpp indexed.cpp measures.cpp operator.cpp GPU kernels.cu operator.cu)
