#include "vector/random.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "vector/cost.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// The greatest number in [low, high), or low if the two are equal.
template <class R>
R last_in_interval(const char* part, R low, R high) {
  if (!std::isfinite(low) || !std::isfinite(high) || low > high) {
    throw InputError(fmt::format("set_random: the {} must be finite, with low ≤ high, but are {} and {}",
                                 part, low, high));
  }
  return std::nextafter(high, low);
}

/// `sequence_from` makes the generator of a rank's entries from the number of its first.
template <class T, class Maker>
void fill_with(Vector<T>& vector, const Maker& sequence_from) {
  ranks_among(vector).together([&] {
    const auto entries = sequence_from(first_own_row(vector));
    Vector<T> own = vector.local();
    Operation operation("vector set_random", entrywise_cost<T>(own.size(), 0, 1), own);
    generate(operation.backend(), own.size(), operation.overwrite(own), entries);
  });
}

}  // namespace

template <class T>
UniformBetween<Native<T>> detail::uniform_between(std::uint64_t seed, Index first, T low, T high) {
  T last = last_in_interval(is_complex<T> ? "bounds' real parts" : "bounds", std::real(low), std::real(high));
  if constexpr (is_complex<T>)
    last.imag(last_in_interval("bounds' imaginary parts", low.imag(), high.imag()));
  return {Uniform<Native<T>>(seed, first), to_native(low), to_native(high), to_native(last)};
}

template <Scalar T>
void Vector<T>::set_random(std::uint64_t seed) {
  fill_with(*this, [&](Index first) { return Uniform<Native<T>>(seed, first); });
}

template <Scalar T>
void Vector<T>::set_random(std::uint64_t seed, T low, T high) {
  fill_with(*this, [&](Index first) { return uniform_between(seed, first, low, high); });
}

#define RV_INSTANTIATE(T)                                                                 \
  template UniformBetween<Native<T>> detail::uniform_between(std::uint64_t, Index, T, T); \
  template void Vector<T>::set_random(std::uint64_t);                                     \
  template void Vector<T>::set_random(std::uint64_t, T, T);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
