resolvent_sources(vector.cpp GPU kernels.cu)
