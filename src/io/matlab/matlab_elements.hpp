#pragma once

#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

inline constexpr Index matlab_header_bytes = 128;

/// The number of variables in a MAT-file of version 5 to 7. It checks what matio does not: that the file is
/// not cut off, that each compressed variable has the right checksum, and the limit on expansion. Throws
/// BadData.
Index count_matlab_elements(InputStream& input);

}  // namespace resolvent::detail
