find_package(ZLIB REQUIRED)
target_link_libraries(resolvent PRIVATE ZLIB::ZLIB)

include(format_libraries.cmake)
target_include_directories(resolvent SYSTEM PRIVATE ${format_library_headers})
set_source_files_properties(format_libraries.cpp TARGET_DIRECTORY resolvent
  PROPERTIES COMPILE_DEFINITIONS "${format_library_definitions}")

resolvent_sources(
  archive_choice.cpp
  archive_reader.cpp
  array_object.cpp
  boeing_header.cpp
  boeing_reader.cpp
  card_reader.cpp
  deal_rows.cpp
  file_info.cpp
  file_reader.cpp
  format_libraries.cpp
  fortran_format.cpp
  input_stream.cpp
  matlab_elements.cpp
  matlab_reader.cpp
  matrix_market_header.cpp
  matrix_market_writer.cpp
  npy_array.cpp
  npz_reader.cpp
  numpy_writer.cpp
  object_reader.cpp
  object_writer.cpp
  octave_reader.cpp
  output_file.cpp
  petsc_reader.cpp
  petsc_scalar_check.cpp
  petsc_writer.cpp
  shared_output.cpp
  shared_reader.cpp
  table_cells.cpp
  table_layout.cpp
  table_meaning.cpp
  table_reader.cpp
  text.cpp
  text_entries.cpp
  validation.cpp
  variables.cpp
  write.cpp
  zip_writer.cpp)
