#pragma once

#include <string>
#include <vector>

#include "io/contents.hpp"
#include "io/harwell_boeing/boeing_header.hpp"
#include "io/harwell_boeing/card_reader.hpp"

namespace resolvent::detail {

/// Reads the objects of a Harwell-Boeing or Rutherford-Boeing file. Throws FileError.
class BoeingReader {
 public:
  explicit BoeingReader(InputStream& input)
      : input_(input), header_(read_boeing_header(input)), cards_(input, header_.lines) {}

  const std::vector<ObjectInfo>& objects() const { return header_.objects; }

  /// Each object in turn. Symmetric ones are mirrored, and elements are assembled.
  template <Scalar T>
  Contents<T> read(std::size_t place, std::vector<std::string>& warnings);

 private:
  std::vector<Index> read_offsets(Index pointers, Index indices);
  LocalIndex read_row(Index rows);
  void read_to_end();

  template <Scalar T>
  TripletArrays<T> read_columns(const ObjectInfo& object, const FortranFormat* value_format);
  template <Scalar T>
  TripletArrays<T> read_elements(const ObjectInfo& matrix);
  template <Scalar T>
  Contents<T> read_vectors(const ObjectInfo& object);

  void begin_values(const FortranFormat& format, Index count);
  template <Scalar T>
  T read_value();

  InputStream& input_;
  BoeingHeader header_;
  CardReader cards_;
  std::vector<LocalIndex> element_rows_;  // Which right-hand sides by elements share with the matrix.
};

}  // namespace resolvent::detail
