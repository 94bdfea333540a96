find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)

add_library(resolvent SHARED)
add_library(Resolvent::resolvent ALIAS resolvent)
target_include_directories(resolvent PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(resolvent PUBLIC cxx_std_20)
# With CMAKE_UNITY_BUILD, each folder is one translation unit.
set_target_properties(resolvent PROPERTIES UNITY_BUILD_MODE GROUP UNITY_BUILD_CODE_AFTER_INCLUDE "#undef RV_INSTANTIATE")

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

# A library exports only our names, and brings into a program no other library that it does not call.
function(resolvent_limit_exports library)
  target_link_options(${library} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--as-needed)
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
  set_property(TARGET resolvent PROPERTY RESOLVENT_${name}_PATH ${folder}/${file})
endfunction()

# Adds a folder's sources to the library. Those after GPU are built only with a GPU toolkit.
function(resolvent_sources)
  cmake_parse_arguments(PARSE_ARGV 0 sources "" "" GPU)
  target_sources(resolvent PRIVATE ${sources_UNPARSED_ARGUMENTS})
  if(RESOLVENT_GPU_RUNTIME)
    target_sources(resolvent PRIVATE ${sources_GPU})
  endif()
  if(RESOLVENT_HIP)
    list(FILTER sources_GPU INCLUDE REGEX "\\.cu$")
    set_source_files_properties(${sources_GPU} TARGET_DIRECTORY resolvent PROPERTIES LANGUAGE HIP)
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set_source_files_properties(${sources_UNPARSED_ARGUMENTS} TARGET_DIRECTORY resolvent PROPERTIES UNITY_GROUP ${folder})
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
add_subdirectory(io)
if(RESOLVENT_MPI)
  add_subdirectory(mpi)
  resolvent_limit_exports(resolvent_mpi)
  target_sources(resolvent_mpi PRIVATE $<TARGET_OBJECTS:resolvent_fmt>)
endif()
add_subdirectory(c_api)
