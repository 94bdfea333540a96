resolvent_sources(
  hermitian.cpp
  index_list.cpp
  operations/combinations.cpp
  operations/device_combinations.cpp
  operations/device_measures.cpp
  operations/entrywise.cpp
  operations/functions.cpp
  operations/indexed.cpp
  operations/measures.cpp
  operator.cpp
  random.cpp
  remote_values.cpp
  GPU hermitian.cu kernels.cu operator.cu)
