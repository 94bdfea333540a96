find_package(ZLIB REQUIRED)
target_link_libraries(resolvent PRIVATE ZLIB::ZLIB)

resolvent_sources(
  boeing_header.cpp
  boeing_reader.cpp
  card_reader.cpp
  deal_rows.cpp
  file_info.cpp
  file_reader.cpp
  fortran_format.cpp
  input_stream.cpp
  matrix_market_header.cpp
  matrix_market_writer.cpp
  number_list.cpp
  object_reader.cpp
  object_writer.cpp
  output_file.cpp
  petsc_reader.cpp
  petsc_writer.cpp
  shared_output.cpp
  shared_reader.cpp
  text.cpp
  text_entries.cpp
  validation.cpp
  write.cpp)
