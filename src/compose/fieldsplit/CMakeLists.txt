file(GLOB parts CONFIGURE_DEPENDS *.cpp)
resolvent_sources(${parts} GPU kernels.cu)
