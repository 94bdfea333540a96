resolvent_sources(block_jacobi.cpp jacobi.cpp red_black.cpp GPU kernels.cu)
