#pragma once

// Octave's text format. Each variable has comments of the form "# key: value", and then its numbers.

#include "io/array_object.hpp"
#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

bool starts_with_octave_header(std::string_view text);

/// Every variable, and every field of a single struct. Throws FileError.
std::vector<ArrayObject> read_octave_variables(InputStream& input);

}  // namespace resolvent::detail
