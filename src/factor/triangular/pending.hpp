#pragma once

// A result that other rows wait for is its own flag: until it arrives, its place holds the NaN that marks
// padding. That needs no fence, and one trip to memory where a separate flag would need two.

#include "core/in_turn.hpp"
#include "sparse/product/slice.hpp"

namespace resolvent::detail {

template <class V>
struct Pending {
  using Part = Padding<RealOf<V>>;

  RV_KERNEL static V value() { return of_parts(Part::value(), Part::value()); }
  RV_KERNEL static bool is(V value) {
    return Part::is(real(value)) || (is_complex<V> && Part::is(imag(value)));
  }

  /// A result that looks pending becomes another NaN, so that nothing waits for ever.
  RV_KERNEL static void deliver(V* address, V result) {
    publish(address, of_parts(Part::escaped(real(result)), Part::escaped(imag(result))));
  }

  RV_KERNEL static V await(const V* address) {
    V found;
    keep_trying([&] { return !is(found = load_published(address)); }, Pause::yes);
    return found;
  }

 private:
  RV_KERNEL static V of_parts(RealOf<V> re, [[maybe_unused]] RealOf<V> im) {
    if constexpr (is_complex<V>) {
      return {re, im};
    } else {
      return re;
    }
  }
};

}  // namespace resolvent::detail
