# Builds the plug-ins whose hosts were found, which may be none.
add_custom_target(resolvent_plugins)

if(RESOLVENT_PETSC AND NOT SKBUILD)
  add_subdirectory(petsc)
endif()
