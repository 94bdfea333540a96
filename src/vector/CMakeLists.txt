resolvent_sources(
  combinations.cpp entrywise.cpp hermitian.cpp index_list.cpp indexed.cpp measures.cpp operator.cpp
  remote_values.cpp
  GPU hermitian.cu kernels.cu operator.cu)
