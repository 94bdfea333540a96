# A libFuzzer program for each reader. It is a project of its own, since it needs clang, and only the readers.
cmake_minimum_required(VERSION 3.25)
project(ResolventFuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED)
find_package(ZLIB REQUIRED)

add_compile_options(-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

set(root ${PROJECT_SOURCE_DIR}/..)
include(${root}/src/io/format_libraries.cmake)
set(sources
  streams/archive_choice streams/archive_reader array_object harwell_boeing/boeing_header harwell_boeing/boeing_reader
  harwell_boeing/card_reader file_info format_libraries harwell_boeing/fortran_format streams/input_stream
  matlab/matlab_elements matlab/matlab_reader matrix_market/matrix_market_header numpy/npy_array numpy/npz_reader
  object_reader matlab/octave_reader petsc/petsc_reader petsc/petsc_scalar_check table/table_cells table/table_layout
  table/table_meaning table/table_reader streams/text matrix_market/text_entries validation variables)
list(TRANSFORM sources REPLACE ".+" "${root}/src/io/\\0.cpp")
set(support
  backend/backend backend/profile backend/cpu/cpu_backend backend/cpu/host_memory backend/simulated/simulated_backend
  core/buffer core/ranks/communicator core/ranks/fault core/ranks/global_sums core/launch core/ranks/message_transport
  core/shared_library)
list(TRANSFORM support REPLACE ".+" "${root}/src/\\0.cpp")
add_library(readers OBJECT ${sources} ${support})
target_include_directories(readers PUBLIC ${root}/include ${root}/src)
target_include_directories(readers SYSTEM PRIVATE ${format_library_headers})
target_compile_definitions(readers PRIVATE ${format_library_definitions})
target_compile_definitions(readers PUBLIC RESOLVENT_HAS_GPU=0 RESOLVENT_HIP=0 RESOLVENT_WARP_SIZE=32)
target_link_libraries(readers PUBLIC fmt::fmt OpenMP::OpenMP_CXX ZLIB::ZLIB ${CMAKE_DL_LIBS})

foreach(format matrix_market harwell_boeing petsc_binary number_list numpy matlab octave_text archive)
  add_executable(fuzz_${format} fuzz_reader.cpp)
  target_compile_definitions(fuzz_${format} PRIVATE FUZZED_FORMAT="${format}")
  target_link_libraries(fuzz_${format} PRIVATE readers)
endforeach()
