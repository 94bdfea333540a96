resolvent_sources(bicgstab.cpp cg.cpp gmres.cpp method.cpp preonly.cpp GPU kernels.cu)
