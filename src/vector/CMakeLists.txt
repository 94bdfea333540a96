resolvent_sources(
  combinations.cpp device_combinations.cpp device_measures.cpp entrywise.cpp functions.cpp hermitian.cpp
  index_list.cpp indexed.cpp measures.cpp operator.cpp random.cpp remote_values.cpp
  GPU hermitian.cu kernels.cu operator.cu)
