# The libraries' versions, and what cmake --install puts in place. The installed tree can be moved.

# A wheel has rules of its own, and cannot hold the links of a versioned library.
if(SKBUILD)
  return()
endif()

# Before 1.0, any minor release may change the C++ ABI.
set(abi_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(libraries resolvent)
if(TARGET resolvent_mpi)
  list(APPEND libraries resolvent_mpi)
endif()
set_target_properties(${libraries} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi_version})

if(NOT RESOLVENT_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Resolvent)
set(generated ${PROJECT_BINARY_DIR}/package)

# Dependencies outside the system's folders, such as a cluster's modules, are looked for where the build found them.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET resolvent_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
set_property(TARGET ${libraries} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
set_target_properties(resolvent_cli ${libraries} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# A build folder may have been made for fewer cards than the installed tree is meant for.
if(RESOLVENT_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
  install(CODE "message(STATUS \"The kernels are for the CUDA architectures ${architectures}\")" COMPONENT runtime)
endif()
install(TARGETS resolvent_cli RUNTIME COMPONENT runtime)
install(TARGETS resolvent EXPORT ResolventTargets
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET resolvent_cli_mpi)
  set_target_properties(resolvent_cli_mpi PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS resolvent_cli_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT runtime)
endif()
if(TARGET resolvent_petsc)
  set_target_properties(resolvent_petsc PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS resolvent_petsc LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT petsc)
endif()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC COMPONENT runtime)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE COMPONENT development)

install(EXPORT ResolventTargets NAMESPACE Resolvent:: DESTINATION ${package_folder} COMPONENT development)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/ResolventConfig.cmake.in ${generated}/ResolventConfig.cmake
  INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${generated}/ResolventConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/ResolventConfig.cmake ${generated}/ResolventConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT development)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/resolvent.pc.in ${generated}/resolvent.pc @ONLY)
install(FILES ${generated}/resolvent.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

# Its targets are in a file of their own, so that a program on one rank need not find MPI.
if(TARGET resolvent_mpi)
  install(TARGETS resolvent_mpi EXPORT ResolventMpiTargets LIBRARY COMPONENT runtime NAMELINK_COMPONENT development)
  install(EXPORT ResolventMpiTargets NAMESPACE Resolvent:: DESTINATION ${package_folder} COMPONENT development)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/resolvent-mpi.pc.in ${generated}/resolvent-mpi.pc @ONLY)
  install(FILES ${generated}/resolvent-mpi.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endif()
