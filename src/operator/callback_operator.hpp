#pragma once

#include <array>

#include "core/internals.hpp"
#include "resolvent/linear_operator.hpp"
#include "sparse/derived/derived.hpp"

#include "sparse/product/product_vectors.hpp"

namespace resolvent::detail {

/// A user's function as an operator. It is called for one column at a time, and never for one that has
/// stopped.
template <class T>
class CallbackOperator final : public Operator<Native<T>> {
 public:
  using V = Native<T>;

  CallbackOperator(const RowLayout& rows, const RowLayout& cols, Apply<T> function)
      : Operator<V>(backend_of(rows.context()), ranks_of(rows.context()), rows.local_rows()),
        rows_(rows),
        cols_(cols),
        function_(std::move(function)) {}

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    std::array<int, max_panel_width> flags{};
    if (stopped.first != nullptr) {
      constexpr Index size = sizeof(int);
      this->backend().copy(flags.data(), stopped.first, {size, y.count, size, stopped.stride * size},
                           Direction::to_host);
    }
    for (int column = 0; column < y.count; ++column) {
      if (flags.at(column) == 0) call(x[column], y[column]);
    }
  }

  bool can_be_captured() const override { return false; }

 private:
  void call(const V* x, V* y) const {
    const Timed timed(this->backend(), "solver callback");
    const Vector<T> input = wrapped(const_cast<V*>(x), cols_);
    const Vector<T> output = wrapped(y, rows_);
    Vector<T> given = shared(output);
    this->ranks().together([&] { function_(input.view(0, input.size()), given); });
    if (window_of(given) != window_of(output))
      throw InputError(
          "a callback replaced its y with another vector; it must write into y, as y.copy_from() does");
    if (rows_.local_rows() > 0 && output.device_read().data() != reinterpret_cast<T*>(y))
      throw InputError(
          "a callback replaced the memory of its y; it must write into y, as y.copy_from() does");
  }

  Vector<T> wrapped(V* data, const RowLayout& layout) const {
    const auto part = Vector<T>::wrap(layout.context().local(), reinterpret_cast<T*>(data),
                                      layout.local_rows(), Memory::device);
    return showing<Vector<T>>(window_of(part).placed_in(layout));
  }

  RowLayout rows_;
  RowLayout cols_;
  Apply<T> function_;
};

}  // namespace resolvent::detail
