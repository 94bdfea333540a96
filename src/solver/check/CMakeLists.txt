resolvent_sources(
  checked_solve.cpp conditioning.cpp diagnosis.cpp error_bounds.cpp error_check.cpp
  error_refinement.cpp fields.cpp probes.cpp residual_meter.cpp verdict.cpp
  GPU kernels.cu)
