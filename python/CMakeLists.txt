# The package is put together in this folder's build folder, to be used with PYTHONPATH. For a wheel it is
# installed as the component "python".

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3 CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/resolvent)
add_custom_target(python_package)
add_dependencies(python_package resolvent_cli)

function(resolvent_python_module name)
  nanobind_add_module(python${name} NB_DOMAIN resolvent NB_SUPPRESS_WARNINGS ${ARGN})
  set_target_properties(python${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib)
  target_link_libraries(python${name} PRIVATE resolvent)
  add_dependencies(python_package python${name})
endfunction()

resolvent_python_module(_native
  binding/batch.cpp
  binding/block.cpp
  binding/context.cpp
  binding/dense.cpp
  binding/eigenpairs.cpp
  binding/errors.cpp
  binding/factors.cpp
  binding/files.cpp
  binding/gradients.cpp
  binding/module.cpp
  binding/solver.cpp
  binding/sparse.cpp)
target_compile_definitions(python_native PRIVATE RESOLVENT_VERSION="${PROJECT_VERSION}")

if(RESOLVENT_MPI)
  resolvent_python_module(_mpi binding/mpi.cpp)
  target_link_libraries(python_mpi PRIVATE resolvent_mpi)
endif()

# nanobind's own sources are not ours to lint or to warn about.
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "^nanobind")
set_target_properties(${targets} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(${targets} PRIVATE -w)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/resolvent
  resolvent/*.py resolvent/*.pyi resolvent/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/resolvent/${source} ${package}/${source} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)

if(RESOLVENT_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest --quiet WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME python_scipy COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/tests/scipy_suite.py --quiet)
  set_tests_properties(python python_scipy PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} TIMEOUT 600)
  set_tests_properties(python_scipy PROPERTIES SKIP_REGULAR_EXPRESSION "LEFT OUT")
  foreach(library cupy jax torch)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; exit(not u.find_spec('${library}'))"
      RESULT_VARIABLE is_missing)
    if(is_missing)
      resolvent_left_out(python_${library} ${library})
    elseif(library STREQUAL torch)
      add_test(NAME example_conductivity COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/examples/conductivity.py)
      set_tests_properties(example_conductivity PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
    endif()
  endforeach()
  if(RESOLVENT_MPI)
    resolvent_mpi_test(python_mpi 2 ${Python_EXECUTABLE} -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR}/tests/on_ranks.py)
    set_property(TEST python_mpi APPEND PROPERTY ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
  endif()
endif()

if(SKBUILD)
  include(wheel.cmake)
endif()
