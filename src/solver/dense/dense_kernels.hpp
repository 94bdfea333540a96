#pragma once

#include "vector/operator.hpp"

namespace resolvent::detail {

/// A column-major matrix's entries, in another precision.
template <class From, class To>
struct ConvertEntries {
  Index rows;
  Columns<const From> from;
  Columns<To> to;

  RV_KERNEL void operator()(Index k) const {
    to.data[k / rows * to.stride + k % rows] = static_cast<To>(from.data[k / rows * from.stride + k % rows]);
  }
};

}  // namespace resolvent::detail
