#pragma once

#include "io/matrix_market/text_entries.hpp"
#include "io/streams/input_stream.hpp"

namespace resolvent::detail {

/// Whether one of the comments that the text starts with is "%%MatrixMarket", in upper or lower case.
bool starts_with_banner(std::string_view text);

/// Takes the banner, the comments and the size line.
TextLayout read_matrix_market_header(InputStream& input);

}  // namespace resolvent::detail
