resolvent_sources(bicgstab.cpp cg.cpp gmres.cpp method.cpp GPU kernels.cu)
