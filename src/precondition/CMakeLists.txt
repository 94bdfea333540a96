file(GLOB preconditioners CONFIGURE_DEPENDS *.cpp)
resolvent_sources(${preconditioners} GPU kernels.cu)
