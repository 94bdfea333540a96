resolvent_sources(block_jacobi.cpp jacobi.cpp GPU kernels.cu)
