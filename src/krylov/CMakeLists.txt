resolvent_sources(
  bicgstab.cpp cg.cpp cg_single_reduction.cpp chebyshev.cpp fcg.cpp gmres.cpp lsqr.cpp method.cpp minres.cpp
  preonly.cpp richardson.cpp spectrum.cpp
  GPU kernels.cu)
