#pragma once

#include "operator/node.hpp"

namespace resolvent::detail {

/// Which cycle of a hierarchy to run.
template <class V>
struct CycleVariant {
  Orientation orientation = Orientation::plain;
  SharedOperator<V> coarse_solver{};  ///< For a hierarchy that has none of its own. Null is the identity.
};

/// What such a hierarchy leaves to solve: this rank's rows, in joined form.
template <class V>
struct CoarsestLevel {
  Csr<V> matrix;
  int block = 1;
  Columns<const V> near_null_space;
};

}  // namespace resolvent::detail
