# The GPU's compiler reads each file in methods/ too, for its kernels.
file(GLOB methods CONFIGURE_DEPENDS methods/*.cpp)
list(TRANSFORM methods REPLACE "(.+)" "#include \"\\1\"\n#undef RV_INSTANTIATE\n" OUTPUT_VARIABLE includes)
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT methods.cu CONTENT "#include \"backend/gpu/resident.cuh\"\n${includes}")

resolvent_sources(
  inner_iteration.cpp method.cpp spectrum.cpp workspace.cpp ${methods}
  GPU kernels.cu ${CMAKE_CURRENT_BINARY_DIR}/methods.cu)
