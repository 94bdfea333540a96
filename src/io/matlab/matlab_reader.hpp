#pragma once

// MATLAB's MAT-files of versions 5 to 7.3, through matio.

#include "io/array_object.hpp"
#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

bool starts_with_matlab_header(std::string_view bytes);

/// Every variable, and every field of a single struct. Throws BadData.
std::vector<ArrayObject> read_matlab_variables(InputStream& input);

}  // namespace resolvent::detail
