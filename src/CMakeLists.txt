find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)

add_library(resolvent SHARED)
add_library(Resolvent::resolvent ALIAS resolvent)
target_include_directories(resolvent PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(resolvent PUBLIC cxx_std_20)

# What the library's own code sees. Tests and benchmarks that look inside link it too.
add_library(resolvent_internals INTERFACE)
target_include_directories(resolvent_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(resolvent_internals INTERFACE OpenMP::OpenMP_CXX fmt::fmt)
target_compile_definitions(resolvent_internals INTERFACE
  RESOLVENT_HAS_GPU=$<OR:$<BOOL:${RESOLVENT_CUDA}>,$<BOOL:${RESOLVENT_HIP}>>
  RESOLVENT_HIP=$<BOOL:${RESOLVENT_HIP}>
  RESOLVENT_WARP_SIZE=${RESOLVENT_WARP_SIZE})
# Kernels see std::complex arrays as arrays of their own Complex, and never read errno or trap flags.
# With no fused multiply-add, every instruction set gives the same bits.
target_compile_options(resolvent_internals INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing;-fno-math-errno;-fno-trapping-math;-ffp-contract=off>")
target_link_libraries(resolvent PRIVATE resolvent_internals ${RESOLVENT_GPU_RUNTIME})
# A kernel that is launched, but named in no .cu file, fails here.
target_link_options(resolvent PRIVATE LINKER:--no-undefined)

add_library(resolvent_fmt OBJECT core/fmt_code.cpp)
target_link_libraries(resolvent_fmt PRIVATE fmt::fmt)
set_target_properties(resolvent_fmt PROPERTIES POSITION_INDEPENDENT_CODE ON)

# A library exports only our names, and brings into a program no other library that it does not call. It calls
# its own copies of inline functions, since a program's may not be optimised.
function(resolvent_limit_exports library)
  target_link_options(${library} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--as-needed LINKER:-Bsymbolic-functions)
  set_property(TARGET ${library} APPEND PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
endfunction()
resolvent_limit_exports(resolvent)
target_sources(resolvent PRIVATE $<TARGET_OBJECTS:resolvent_fmt>)

include(${PROJECT_SOURCE_DIR}/cmake/soname.cmake)

# For a source that loads a shared library on first use, defines RESOLVENT_<name>_FILE and RESOLVENT_<name>_FOLDER.
function(resolvent_loads source name library)
  cmake_path(GET library PARENT_PATH folder)
  resolvent_soname(file ${library})
  set_property(SOURCE ${source} TARGET_DIRECTORY resolvent APPEND PROPERTY COMPILE_DEFINITIONS
    RESOLVENT_${name}_FILE="${file}" RESOLVENT_${name}_FOLDER="${folder}")
endfunction()

# Outside RV_HOT functions, which all kernels are, these folders have no loops that set the speed. At -O1 they compile
# in two thirds of the time. A subfolder is fully optimised unless it is listed too.
set(control_folders
  vector dense sparse factor factor/direct/analysis factor/direct/device_numeric precondition
  multigrid krylov solver solver/check compose compose/auxiliary compose/fieldsplit operator options c_api
  eigenpairs batch)
# RV_HOT needs an attribute that Clang lacks, and that before GCC 12 dropped the other flags. A lower level that the
# user asked for stands.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12
   OR NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
  set(control_folders "")
endif()

# Adds a folder's sources to the library. Those after GPU are built only with a GPU toolkit.
function(resolvent_sources)
  cmake_parse_arguments(PARSE_ARGV 0 sources "" "" GPU)
  target_sources(resolvent PRIVATE ${sources_UNPARSED_ARGUMENTS})
  if(RESOLVENT_GPU_RUNTIME)
    target_sources(resolvent PRIVATE ${sources_GPU})
  endif()
  set(host_sources ${sources_UNPARSED_ARGUMENTS} ${sources_GPU})
  list(FILTER host_sources EXCLUDE REGEX "\\.cu$")
  list(FILTER sources_GPU INCLUDE REGEX "\\.cu$")
  if(RESOLVENT_HIP)
    set_source_files_properties(${sources_GPU} TARGET_DIRECTORY resolvent PROPERTIES LANGUAGE HIP)
  endif()
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder IN_LIST control_folders)
    # At this level GCC raises false alarms in std::optional.
    set_property(SOURCE ${host_sources} TARGET_DIRECTORY resolvent APPEND PROPERTY COMPILE_OPTIONS
      "$<$<CONFIG:Release>:-O1;-Wno-maybe-uninitialized;-DRESOLVENT_CONTROL_CODE>")
  endif()
  # A folder's C++ is one translation unit. Its kernels are another, with those of its subfolders.
  string(REPLACE "/" "_" group ${folder})
  string(REGEX MATCH "^[^/]+" kernel_group ${folder})
  set_property(SOURCE ${host_sources} TARGET_DIRECTORY resolvent PROPERTY UNITY_GROUP ${group})
  set_property(SOURCE ${sources_GPU} TARGET_DIRECTORY resolvent PROPERTY UNITY_GROUP ${kernel_group})
endfunction()

add_subdirectory(backend)
add_subdirectory(core)
add_subdirectory(vector)
add_subdirectory(distributed)
add_subdirectory(dense)
add_subdirectory(sparse)
add_subdirectory(options)
add_subdirectory(operator)
add_subdirectory(ordering)
add_subdirectory(precondition)
add_subdirectory(factor)
add_subdirectory(multigrid)
add_subdirectory(krylov)
add_subdirectory(compose)
add_subdirectory(solver)
add_subdirectory(eigenpairs)
add_subdirectory(batch)
add_subdirectory(io)
if(RESOLVENT_MPI)
  add_subdirectory(mpi)
  resolvent_limit_exports(resolvent_mpi)
  target_sources(resolvent_mpi PRIVATE $<TARGET_OBJECTS:resolvent_fmt>)
endif()
add_subdirectory(c_api)
