#pragma once

#include <string>
#include <vector>

#include "io/contents.hpp"
#include "io/streams/input_stream.hpp"
#include "resolvent/file_info.hpp"

namespace resolvent::detail {

enum class Field { real, complex, pattern };

/// How the body of a Matrix Market file lists an object: on each line some indices, counted from 1, and a
/// value; or else any number of values.
struct TextLayout {
  ObjectInfo object;
  Field field = Field::real;
  int indices_per_line = 0;  ///< None, the row, or the row and the column.
  Index header_lines = 0;
  bool has_comments = false;  ///< Reading the body may set it too.
};

/// How many entries a dense array lists. A skew-symmetric one leaves out its diagonal.
inline Index array_entries(Index rows, Index cols, Symmetry symmetry) {
  if (symmetry == Symmetry::general) return rows * cols;
  return rows * (symmetry == Symmetry::skew_symmetric ? rows - 1 : rows + 1) / 2;
}

/// The entry across the diagonal from `value`.
template <Scalar T>
T mirrored(T value, Symmetry symmetry) {
  if constexpr (is_complex<T>) {
    if (symmetry == Symmetry::hermitian) return std::conj(value);
  }
  return symmetry == Symmetry::skew_symmetric ? -value : value;
}

/// Parses the rest of the input, in file order whatever the number of threads. Entries with indices are
/// mirrored as the symmetry says; for those without, only `values` is filled.
template <Scalar T>
TripletArrays<T> read_text_entries(InputStream& input, TextLayout& layout, int threads,
                                   std::vector<std::string>& warnings);

}  // namespace resolvent::detail
