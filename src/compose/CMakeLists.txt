file(GLOB nodes CONFIGURE_DEPENDS *.cpp)
resolvent_sources(${nodes})
