add_subdirectory(small)
resolvent_sources(
  basis.cpp choice.cpp eigenpairs.cpp inertia.cpp inverses.cpp lanczos.cpp lobpcg.cpp operand.cpp panels.cpp
  pencil.cpp requirements.cpp residuals.cpp search.cpp
  GPU kernels.cu)
