#pragma once

// The user's indices, checked and counted from 0. Messages count as the user does.

#include <vector>

#include "resolvent/resolvent.h"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent::c_api {

/// An array of indices as a call gives it.
struct UsersIndices {
  /// Checks the type, and that the array is there. `type_name` is that argument's name.
  static UsersIndices of(const char* name, const char* type_name, resolvent_index_type type, const void* data,
                         Index size, int base, Memory where);

  const char* name;
  IndexSpan span;
  int base;
  Memory where;
};

/// They must rise to the number of entries.
std::vector<Index> checked_offsets(const Context& context, const UsersIndices& offsets, Index entries);

enum class Negative { refused, skipped };

/// `what` is "row" or "column", of which the matrix has `count`. One that is skipped stays negative.
std::vector<Index> checked_positions(const Context& context, const UsersIndices& indices, const char* what,
                                     Index count, Negative negative);

}  // namespace resolvent::c_api
