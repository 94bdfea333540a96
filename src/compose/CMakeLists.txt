file(GLOB nodes CONFIGURE_DEPENDS *.cpp)
resolvent_sources(${nodes})
add_subdirectory(auxiliary)
add_subdirectory(fieldsplit)
