resolvent_sources(vector.cpp GPU kernels.cu)
resolvent_sources(operator.cpp GPU operator.cu)
