resolvent_sources(bicgstab.cpp cg.cpp fcg.cpp gmres.cpp method.cpp preonly.cpp GPU kernels.cu)
