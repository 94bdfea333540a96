resolvent_sources(jacobi.cpp GPU kernels.cu)
