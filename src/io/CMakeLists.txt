find_package(ZLIB REQUIRED)
target_link_libraries(resolvent PRIVATE ZLIB::ZLIB)

include(format_libraries.cmake)
target_include_directories(resolvent SYSTEM PRIVATE ${format_library_headers})
set_source_files_properties(format_libraries.cpp TARGET_DIRECTORY resolvent
  PROPERTIES COMPILE_DEFINITIONS "${format_library_definitions}")

resolvent_sources(
  streams/archive_choice.cpp
  streams/archive_reader.cpp
  array_object.cpp
  harwell_boeing/boeing_header.cpp
  harwell_boeing/boeing_reader.cpp
  harwell_boeing/card_reader.cpp
  ranks/deal_rows.cpp
  file_info.cpp
  file_reader.cpp
  format_libraries.cpp
  harwell_boeing/fortran_format.cpp
  streams/input_stream.cpp
  matlab/matlab_elements.cpp
  matlab/matlab_reader.cpp
  matrix_market/matrix_market_header.cpp
  matrix_market/matrix_market_writer.cpp
  numpy/npy_array.cpp
  numpy/npz_reader.cpp
  numpy/numpy_writer.cpp
  object_reader.cpp
  object_writer.cpp
  matlab/octave_reader.cpp
  streams/output_file.cpp
  petsc/petsc_reader.cpp
  petsc/petsc_scalar_check.cpp
  petsc/petsc_writer.cpp
  ranks/shared_output.cpp
  ranks/shared_reader.cpp
  table/table_cells.cpp
  table/table_layout.cpp
  table/table_meaning.cpp
  table/table_reader.cpp
  streams/text.cpp
  matrix_market/text_entries.cpp
  validation.cpp
  variables.cpp
  write.cpp
  numpy/zip_writer.cpp)
