#pragma once

// The header of a Harwell-Boeing file, and of a Rutherford-Boeing one, which never has the fifth line.
//
//   a title
//   how many lines hold: everything, pointers, indices, values, right-hand sides
//   type, such as RSA; rows; columns or elements; indices; values of elements
//   the formats of: pointers, indices, values, right-hand sides
//   type of the right-hand sides, such as FGX; how many; their indices

#include <vector>

#include "io/harwell_boeing/fortran_format.hpp"
#include "io/matrix_market/text_entries.hpp"
#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

struct BoeingHeader {
  /// The matrix; then the right-hand sides and the initial guesses, where there are any.
  std::vector<ObjectInfo> objects;
  Field field = Field::real;
  bool is_elemental = false;
  Index pointers = 0;  ///< One more than the columns, or the elements.
  Index indices = 0;
  bool has_solutions = false;
  FortranFormat pointer_format, index_format, value_format, rhs_format;
  Index lines = 0;
};

/// Whether the text has a line of numbers after its title, and then a type such as RUA.
bool starts_with_boeing_header(std::string_view text);

BoeingHeader read_boeing_header(InputStream& input);

}  // namespace resolvent::detail
