resolvent_sources(
  bicgstab.cpp cg.cpp chebyshev.cpp fcg.cpp gmres.cpp lsqr.cpp method.cpp minres.cpp preonly.cpp richardson.cpp
  spectrum.cpp
  GPU kernels.cu)
