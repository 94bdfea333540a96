#pragma once

#include "core/scalar.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// Column j of the complex array is columns 2j and 2j + 1 of the real one.
template <class R>
struct SplitParts {
  Index rows;
  Columns<const Complex<R>> whole;
  Columns<R> parts;

  RV_KERNEL void operator()(Index k) const {
    const Complex<R> value = whole.data[k / rows * whole.stride + k % rows];
    R* first = parts.data + 2 * (k / rows) * parts.stride + k % rows;
    first[0] = value.re;
    first[parts.stride] = value.im;
  }
};

template <class R>
struct JoinParts {
  Index rows;
  Columns<const R> parts;
  Columns<Complex<R>> whole;

  RV_KERNEL void operator()(Index k) const {
    const R* first = parts.data + 2 * (k / rows) * parts.stride + k % rows;
    whole.data[k / rows * whole.stride + k % rows] = {first[0], first[parts.stride]};
  }
};

}  // namespace resolvent::detail
