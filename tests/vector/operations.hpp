#pragma once

// Vector's operations as a table, each beside naive code in higher precision.

#include <algorithm>
#include <array>
#include <string_view>

#include "resolvent/vector.hpp"
#include "support/scalars.hpp"

namespace resolvent::testing {

using Values = std::vector<Exact>;

/// The operands, of which several may be the same; and the numbers that the operation returns.
template <class T>
struct Call {
  Vector<T>& w;
  Vector<T>& x;
  Vector<T>& y;
  const IndexList& rotation;  // 1, 2, …, n - 1, 0
  Values numbers;
  T a = scalar<T>(0.75, -0.5);
  T b = scalar<T>(-1.25, 0.25);
  T c = scalar<T>(0.5, 1.5);

  void returns(T number) { numbers.push_back(exact(number)); }
  void returns(Extremum<T> extremum) { numbers = {extremum.value, static_cast<long double>(extremum.index)}; }

  std::array<Vector<T>, 2> x_and_y() const { return {x.view(0, x.size()), y.view(0, y.size())}; }
};

/// One step of the naive loop over i = 0, …, n - 1. Its numbers start as zeros.
struct Step {
  Index i;
  Index n;
  Values& ws;
  const Values& xs;
  Exact& w;
  Exact& x;
  Exact& y;
  Values& numbers;
  Exact a;
  Exact b;
  Exact c;
  bool is_complex;
  int digits;

  void extremum(int sign) {
    if (i == 0 || sign * x.real() > sign * numbers[0].real())
      numbers = {x.real(), static_cast<long double>(i)};
  }
  void norm(int slot, Exact value) { numbers[slot] = std::hypot(numbers[slot].real(), std::abs(value)); }

  /// SplitMix64's draw number `counter` for the seed 0, which scrambles to the state 0.
  long double random(std::uint64_t counter) const {
    std::uint64_t z = (counter + 1) * 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return std::ldexp(static_cast<long double>((z ^ (z >> 31)) >> (64 - digits)), -digits);
  }
};

/// What is known of an operation whatever the scalar.
struct Contract {
  const char* name;
  std::string_view reads;
  std::string_view writes;
  void (*naive)(Step& s);
  Values numbers_if_empty = {};
  bool refuses_aliasing = false;
  std::string_view ignores = {};  // Inputs whose coefficient is 0.

  bool reads_from(char operand) const { return reads.find(operand) != std::string_view::npos; }
  bool writes_to(char operand) const { return writes.find(operand) != std::string_view::npos; }
  bool uses(char operand) const { return reads_from(operand) || writes_to(operand); }
};

template <class T>
struct TestedOperation {
  void (*run)(Call<T>& c);
  Contract contract;
};

template <class T>
std::vector<TestedOperation<T>> operations() {
  using C = Call<T>&;
  using S = Step&;
  constexpr long double infinity = std::numeric_limits<long double>::infinity();
  // clang-format off
  return {
      {[](C c) { c.w.set(c.a); }, {"set", "", "w", [](S s) { s.w = s.a; }}},
      {[](C c) { c.w.set_random(0); },
       {"set_random", "", "w",
        [](S s) { s.w = s.is_complex ? Exact(s.random(2 * s.i), s.random(2 * s.i + 1)) : s.random(s.i); }}},
      {[](C c) { c.w.copy_from(c.x); }, {"copy_from", "x", "w", [](S s) { s.w = s.x; }}},
      {[](C c) { c.w.swap_values(c.x); }, {"swap_values", "wx", "wx", [](S s) { std::swap(s.w, s.x); }}},

      {[](C c) { c.w.scale(c.a); }, {"scale", "w", "w", [](S s) { s.w *= s.a; }}},
      {[](C c) { c.w.axpy(c.a, c.x); }, {"axpy", "wx", "w", [](S s) { s.w += s.a * s.x; }}},
      {[](C c) { c.w.aypx(c.b, c.x); }, {"aypx", "wx", "w", [](S s) { s.w = s.b * s.w + s.x; }}},
      {[](C c) { c.w.axpby(c.a, c.x, c.b); }, {"axpby", "wx", "w", [](S s) { s.w = s.a * s.x + s.b * s.w; }}},
      {[](C c) { c.w.waxpy(c.a, c.x, c.y); }, {"waxpy", "xy", "w", [](S s) { s.w = s.a * s.x + s.y; }}},
      {[](C c) { c.w.axpbypcz(c.a, c.x, c.b, c.y, c.c); },
       {"axpbypcz", "wxy", "w", [](S s) { s.w = s.a * s.x + s.b * s.y + s.c * s.w; }}},
      {[](C c) { c.w.multi_axpy(std::array{c.a, c.b}, c.x_and_y()); },
       {"multi_axpy", "wxy", "w", [](S s) { s.w += s.a * s.x + s.b * s.y; }, {}, true}},

      {[](C c) { c.w.scale(0); }, {"scale by 0", "", "w", [](S s) { s.w = 0; }}},
      {[](C c) { c.w.axpy(0, c.x); }, {"axpy of 0 x", "", "", [](S) {}, {}, false, "x"}},
      {[](C c) { c.w.aypx(0, c.x); }, {"aypx with 0 w", "x", "w", [](S s) { s.w = s.x; }}},
      {[](C c) { c.w.axpby(c.a, c.x, 0); }, {"axpby with 0 w", "x", "w", [](S s) { s.w = s.a * s.x; }}},
      {[](C c) { c.w.axpby(0, c.x, c.b); },
       {"axpby with 0 x", "w", "w", [](S s) { s.w *= s.b; }, {}, false, "x"}},
      {[](C c) { c.w.axpbypcz(c.a, c.x, c.b, c.y, 0); },
       {"axpbypcz with 0 w", "xy", "w", [](S s) { s.w = s.a * s.x + s.b * s.y; }}},

      {[](C c) { c.w.pointwise_multiply(c.x, c.y); }, {"multiply", "xy", "w", [](S s) { s.w = s.x * s.y; }}},
      {[](C c) { c.w.pointwise_divide(c.x, c.y); }, {"divide", "xy", "w", [](S s) { s.w = s.x / s.y; }}},
      {[](C c) { c.w.shift(c.a); }, {"shift", "w", "w", [](S s) { s.w += s.a; }}},
      {[](C c) { c.w.conjugate(); },
       {"conjugate", is_complex<T> ? "w" : "", is_complex<T> ? "w" : "", [](S s) { s.w = std::conj(s.w); }}},
      {[](C c) { c.w.abs(); }, {"abs", "w", "w", [](S s) { s.w = std::abs(s.w); }}},
      {[](C c) { c.w.reciprocal(); },
       {"reciprocal", "w", "w", [](S s) { s.w = s.w == 0.0L ? 0.0L : 1.0L / s.w; }}},

      {[](C c) { c.w.gather(c.x, c.rotation); },
       {"gather", "x", "w", [](S s) { s.w = s.xs[(s.i + 1) % s.n]; }, {}, true}},
      {[](C c) { c.w.scatter(c.x, c.rotation); },
       {"scatter", "x", "w", [](S s) { s.ws[(s.i + 1) % s.n] = s.x; }, {}, true}},
      {[](C c) { c.w.scatter_add(c.x, c.rotation); },
       {"scatter_add", "wx", "w", [](S s) { s.ws[(s.i + 1) % s.n] += s.x; }, {}, true}},

      {[](C c) { c.returns(c.x.sum()); }, {"sum", "x", "", [](S s) { s.numbers[0] += s.x; }, {0}}},
      {[](C c) { c.returns(c.x.min()); }, {"min", "x", "", [](S s) { s.extremum(-1); }, {infinity, -1}}},
      {[](C c) { c.returns(c.x.max()); }, {"max", "x", "", [](S s) { s.extremum(1); }, {-infinity, -1}}},
      {[](C c) { c.returns(c.x.norm()); }, {"norm", "x", "", [](S s) { s.norm(0, s.x); }, {0}}},
      {[](C c) { c.returns(c.x.norm_1()); },
       {"norm_1", "x", "", [](S s) { s.numbers[0] += std::abs(s.x); }, {0}}},
      {[](C c) { c.returns(c.x.norm_infinity()); },
       {"norm_infinity", "x", "",
        [](S s) { s.numbers[0] = std::max(s.numbers[0].real(), std::abs(s.x)); }, {0}}},
      {[](C c) { const auto [one, two] = c.x.norms_1_and_2(); c.numbers = {one, two}; },
       {"norms_1_and_2", "x", "", [](S s) { s.numbers[0] += std::abs(s.x); s.norm(1, s.x); }, {0, 0}}},
      {[](C c) { c.returns(dot(c.x, c.y)); },
       {"dot", "xy", "", [](S s) { s.numbers[0] += std::conj(s.x) * s.y; }, {0}}},
      {[](C c) { c.returns(dot_unconjugated(c.x, c.y)); },
       {"dot_unconjugated", "xy", "", [](S s) { s.numbers[0] += s.x * s.y; }, {0}}},
      {[](C c) { const auto both = dot_and_norm(c.x, c.y); c.numbers = {exact(both.dot), both.norm}; },
       {"dot_and_norm", "xy", "", [](S s) { s.numbers[0] += std::conj(s.x) * s.y; s.norm(1, s.y); }, {0, 0}}},
      {[](C c) { for (const T number : multi_dot(c.x_and_y(), c.w)) c.returns(number); },
       {"multi_dot", "wxy", "",
        [](S s) { s.numbers[0] += std::conj(s.x) * s.w; s.numbers[1] += std::conj(s.y) * s.w; }, {0, 0}}},
  };
  // clang-format on
}

}  // namespace resolvent::testing
