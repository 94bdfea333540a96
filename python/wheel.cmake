# What a wheel carries beside the package's sources: the extension, the library, the program, and those of the
# library's dependencies that few systems have, with their licences.

set_target_properties(resolvent PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(resolvent_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)

install(TARGETS python_native LIBRARY DESTINATION resolvent COMPONENT python)
install(TARGETS resolvent resolvent_cli
  LIBRARY DESTINATION resolvent/lib COMPONENT python
  RUNTIME DESTINATION resolvent/bin COMPONENT python)
if(RESOLVENT_MPI)
  # MPI itself is the system's, and is looked for where the build found it.
  set_target_properties(resolvent_mpi resolvent_cli_mpi PROPERTIES INSTALL_RPATH $ORIGIN)
  set_target_properties(python_mpi resolvent_mpi resolvent_cli_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS python_mpi LIBRARY DESTINATION resolvent COMPONENT python)
  install(TARGETS resolvent_mpi resolvent_cli_mpi LIBRARY DESTINATION resolvent/lib COMPONENT python)
endif()
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES LIBRARIES "$<TARGET_FILE:resolvent>"
    EXECUTABLES "$<TARGET_FILE:resolvent_cli>" RESOLVED_DEPENDENCIES_VAR carried
    PRE_INCLUDE_REGEXES "^libfmt\\." PRE_EXCLUDE_REGEXES ".")
  foreach(library IN LISTS carried)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH ${library} library)
    file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/resolvent/lib RENAME ${name})
    # Debian keeps the licence of libfmt.so.9 in the folder libfmt9.
    string(REPLACE ".so." "" debian_package ${name})
    file(INSTALL /usr/share/doc/${debian_package}/copyright OPTIONAL
      DESTINATION ${CMAKE_INSTALL_PREFIX}/resolvent/lib RENAME ${name}.copyright)
  endforeach()
]] COMPONENT python)
