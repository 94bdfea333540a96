#pragma once

#include <vector>

#include "resolvent/sparse_matrix.hpp"

namespace resolvent::detail {

/// A copy of the user's sizes of diagonal blocks. Throws InputError unless each is within range, and they add
/// up to the rows.
std::vector<Index> checked_block_sizes(IndexSpan sizes, Index rows);

}  // namespace resolvent::detail
