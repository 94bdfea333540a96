resolvent_sources(block_jacobi.cpp jacobi.cpp null_space.cpp red_black.cpp schwarz.cpp subdomain.cpp GPU kernels.cu)
