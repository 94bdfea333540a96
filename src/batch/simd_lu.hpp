#pragma once

// The CPU's form of RegisterLu: each lane of a SIMD vector has a system of its own, so that every step is a
// vector operation however small the systems are. The elimination is Crout's, by blocks of four columns.

#include <algorithm>
#include <array>
#include <utility>

#include "backend/grid.hpp"
#include "batch/crew.hpp"
#include "batch/systems.hpp"

// Vectors are passed only to functions that are inlined, so their calling convention does not matter.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace resolvent::detail::batch {

/// One scalar from each of several systems.
template <class V>
struct Pack {
  using R = RealOf<V>;
  static constexpr int lanes = 32 / sizeof(R);
  using Reals [[gnu::vector_size(32), gnu::aligned(sizeof(R))]] = R;

  Reals parts[is_complex<V> ? 2 : 1];

  /// Of `f(lane)`.
  template <class F>
  static Pack gathered(F f) {
    return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
      const V values[] = {f(Lane)...};
      Pack pack;
      pack.parts[0] = Reals{real(values[Lane])...};
      if constexpr (is_complex<V>) pack.parts[1] = Reals{imag(values[Lane])...};
      return pack;
    }
    (std::make_index_sequence<lanes>{});
  }

  V operator[](int lane) const {
    if constexpr (is_complex<V>) {
      return {parts[0][lane], parts[1][lane]};
    } else {
      return parts[0][lane];
    }
  }

  void exchange(int lane, Pack& other) {
    for (int part = 0; part < (is_complex<V> ? 2 : 1); ++part)
      std::swap(reinterpret_cast<R*>(parts + part)[lane], reinterpret_cast<R*>(other.parts + part)[lane]);
  }

  Reals sizes() const {
    using Bits [[gnu::vector_size(32)]] = std::conditional_t<sizeof(R) == 8, std::int64_t, std::int32_t>;
    const auto magnitude = [](const Reals& value) { return Reals(Bits(value) & ~Bits(-Reals{})); };
    if constexpr (is_complex<V>) {
      return magnitude(parts[0]) + magnitude(parts[1]);
    } else {
      return magnitude(parts[0]);
    }
  }

  Pack conjugate() const {
    Pack result = *this;
    if constexpr (is_complex<V>) result.parts[1] = -parts[1];
    return result;
  }

  Pack inverse() const {
    if constexpr (is_complex<V>) {
      const Reals scale = 1 / sizes();
      const Reals re = scale * parts[0];
      const Reals im = scale * parts[1];
      const Reals factor = scale / (re * re + im * im);
      return {{factor * re, -factor * im}};
    } else {
      return {{1 / parts[0]}};
    }
  }

  Pack operator*(const Pack& b) const {
    if constexpr (is_complex<V>) {
      return {{parts[0] * b.parts[0] - parts[1] * b.parts[1], parts[0] * b.parts[1] + parts[1] * b.parts[0]}};
    } else {
      return {{parts[0] * b.parts[0]}};
    }
  }

  void operator-=(const Pack& b) {
    parts[0] -= b.parts[0];
    if constexpr (is_complex<V>) parts[1] -= b.parts[1];
  }
};

template <class V>
struct SimdLu {
  using R = RealOf<V>;
  using Values = Pack<V>;
  using Sizes = Pack<R>;
  using Reals = typename Values::Reals;
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int lanes = Values::lanes;
  static constexpr int block = 4;

  /// Tiles may reach past the last row and column, where the matrix is zero.
  static int padded(int rows) { return (rows + block - 1) / block * block; }
  /// A stride that is no power of two spreads a column over the cache.
  static int stride_for(int rows) { return padded(rows) + 2; }

  /// Of each row, in the order given or in that of the pivots.
  struct Row {
    Values inverse;
    Values y[2];
    Sizes norm;
    Sizes pivot_weight;  ///< 1 / norm
    Sizes probe;
    int source[lanes];
  };

  Systems<V> systems;
  bool is_cholesky;
  Workspace workspace;
  Placed factors;
  Placed rows;

  void operator()(const SizedTeam& team) const {
    const Index tiles = ceil_div(systems.count, lanes);
    Tile tile{systems,
              is_cholesky,
              systems.rows,
              stride_for(systems.rows),
              workspace.at<Values>(team, factors),
              workspace.at<Row>(team, rows)};
    for (Index own = tiles * team.index / team.count; own < tiles * (team.index + 1) / team.count; ++own)
      tile.run(own * lanes);
  }

 private:
  struct Tile {
    const Systems<V>& systems;
    bool is_cholesky;
    int n;
    int stride;
    Values* data;
    Row* rows;
    int members = 0;  ///< The other lanes repeat the last system, and write nothing.
    std::array<int, lanes> numbers{};
    std::array<const V*, lanes> matrices{};
    std::array<Ending, lanes> endings{};

    Values* row(int i) const { return data + i * stride; }

    Values entry(int i, int j) const {
      const int place = systems.by_rows ? i * n + j : j * n + i;
      return Values::gathered([&](int lane) { return matrices[lane][place]; });
    }

    void run(Index first) {
      members = static_cast<int>(std::min<Index>(lanes, systems.count - first));
      for (int lane = 0; lane < lanes; ++lane) {
        numbers[lane] = systems.system(first + std::min(lane, members - 1));
        matrices[lane] = systems.matrix(numbers[lane]);
        endings[lane] = Ending::none();
      }
      load();
      for (int k = 0; k < n; k += block) factor_block(k);
      // Vector 0 is the probe, and the others are the right-hand sides.
      for (int vector = 0; vector <= systems.columns; vector += 2) {
        solve(vector);
        if (vector == 0) keep_probe();
        for (int own = std::max(vector, 1); own <= std::min(vector + 1, systems.columns); ++own)
          check(own - vector, own - 1);
      }
      const Preconditioner kind = is_cholesky ? Preconditioner::cholesky : Preconditioner::lu;
      for (int lane = 0; lane < members; ++lane)
        systems.record(numbers[lane], endings[lane], Method::preonly, kind);
    }

    void load() {
      for (int i = 0; i < n; ++i) {
        Reals norm{};
        for (int j = 0; j < n; ++j) norm += (row(i)[j] = entry(i, j)).sizes();
        for (int j = n; j < padded(n); ++j) row(i)[j] = {};
        rows[i].norm = {{norm}};
        rows[i].pivot_weight = {{1 / norm}};
        std::fill_n(rows[i].source, lanes, i);
      }
      std::fill(row(n), row(padded(n)), Values{});
    }

    /// Takes from a tile the terms of the first `steps` columns.
    template <int Height, int Width>
    void update(int top, int left, int steps) const {
      Values sums[Height * Width];
      const auto each = [&](auto f) {
        [&]<int... K>(std::integer_sequence<int, K...>) { (f(sums[K], K / Width, K % Width), ...); }
        (std::make_integer_sequence<int, Height * Width>{});
      };
      const Values* lower = row(top);
      const Values* upper = data + left;
      each([&](Values& sum, int i, int j) { sum = row(top + i)[left + j]; });
      for (int k = 0; k < steps; ++k, ++lower, upper += stride)
        each([&](Values& sum, int i, int j) { sum -= lower[i * stride] * upper[j]; });
      each([&](Values& sum, int i, int j) { row(top + i)[left + j] = sum; });
    }

    void factor_block(int first) const {
      constexpr int across = is_complex<V> ? 1 : 2;  // The sums fill half of the registers.
      const int last = std::min(first + block, n);
      for (int i = first; i < n && first > 0; i += across) update<across, block>(i, first, first);
      for (int k = first; k < last; ++k) {
        if (is_cholesky) {
          for (int j = k + 1; j < n; ++j) row(k)[j] = row(j)[k].conjugate();
        } else {
          exchange_rows(k);
        }
        const Values inverse = rows[k].inverse = row(k)[k].inverse();
        for (int i = k + 1; i < n; ++i) {
          const Values multiplier = row(i)[k] = row(i)[k] * inverse;
          for (int j = k + 1; j < last; ++j) row(i)[j] -= multiplier * row(k)[j];
        }
      }
      if (is_cholesky) return;
      for (int j = last; j < n && first > 0; j += across) update<block, across>(first, j, first);
      for (int j = last; j < n; ++j) {
        for (int i = 1; i < block; ++i) {
          for (int k = 0; k < i; ++k) row(first + i)[j] -= row(first + i)[first + k] * row(first + k)[j];
        }
      }
    }

    void exchange_rows(int k) const {
      Reals best = Reals{} - 1;
      Reals place = Reals{} + static_cast<R>(k);
      Reals pivots = place;
      for (int i = k; i < n; ++i, place += 1) {
        const Reals size = row(i)[k].sizes() * rows[i].pivot_weight.parts[0];
        pivots = size > best ? place : pivots;
        best = size > best ? size : best;
      }
      for (int lane = 0; lane < lanes; ++lane) {
        const int pivot = static_cast<int>(pivots[lane]);
        if (pivot == k) continue;
        Values* const one = row(k);
        Values* const other = row(pivot);
        for (int j = 0, count = n; j < count; ++j) one[j].exchange(lane, other[j]);
        rows[k].pivot_weight.exchange(lane, rows[pivot].pivot_weight);
        std::swap(rows[k].source[lane], rows[pivot].source[lane]);
      }
    }

    Values start_of(int vector, int i) const {
      if (vector > systems.columns) return {};
      const int* sources = rows[i].source;
      if (vector > 0)
        return Values::gathered(
            [&](int lane) { return systems.rhs(numbers[lane], vector - 1)[sources[lane]]; });
      return Values::gathered(
          [&](int lane) { return V(random_entry(sources[lane]) * rows[sources[lane]].norm[lane]); });
    }

    void solve(int vector) const {
      const auto substitute = [&](int i, int first, int last, Values one, Values other) {
        for (int j = first; j < last; ++j) {
          one -= row(i)[j] * rows[j].y[0];
          other -= row(i)[j] * rows[j].y[1];
        }
        rows[i].y[0] = one;
        rows[i].y[1] = other;
      };
      for (int i = 0; i < n; ++i) substitute(i, 0, i, start_of(vector, i), start_of(vector + 1, i));
      for (int i = n - 1; i >= 0; --i) {
        substitute(i, i + 1, n, rows[i].y[0], rows[i].y[1]);
        for (Values& y : rows[i].y) y = y * rows[i].inverse;
      }
    }

    /// A small pivot raises the probe, which alone might have missed it.
    void keep_probe() {
      for (int k = 0; k < n; ++k) {
        const Reals probe = rows[k].y[0].sizes();
        const Reals least = rows[k].inverse.sizes() / rows[k].pivot_weight.parts[0];
        rows[k].probe = {{least > probe ? least : probe}};
        for (int lane = 0; lane < lanes && is_cholesky; ++lane) {
          if (!(real(rows[k].inverse[lane]) > 0)) endings[lane].reason = StopReason::indefinite_matrix;
        }
      }
    }

    void check(int vector, int column) {
      std::array<Measures<V>, lanes> measures{};
      std::array<double, lanes> units{};
      for (int lane = 0; lane < members; ++lane) {
        Largest largest;
        for (int i = 0; i < n; ++i) largest.add(size_of(systems.rhs(numbers[lane], column)[i]));
        units[lane] = largest.unit();
      }
      for (int i = 0; i < n; ++i) {
        Values residual{};
        Reals terms{};
        Reals probe_terms{};
        for (int j = 0; j < n; ++j) {
          const Values a = entry(i, j);
          residual -= a * rows[j].y[vector];
          terms += a.sizes() * rows[j].y[vector].sizes();
          probe_terms += a.sizes() * rows[j].probe.parts[0];
        }
        for (int lane = 0; lane < members; ++lane) {
          const V b = systems.rhs(numbers[lane], column)[i];
          const V x = rows[i].y[vector][lane];
          RowSums<V> sums{residual[lane], terms[lane], probe_terms[lane]};
          sums.add_rhs(b);
          measures[lane].add_row(sums, b, rows[i].norm[lane], units[lane]);
          measures[lane].add_unknown(x, rows[i].probe[lane]);
          systems.solution(numbers[lane], column).set(i, x);
        }
      }
      for (int lane = 0; lane < members; ++lane)
        endings[lane] += ending_with_factors<V>(judge(measures[lane], units[lane], systems.tolerances));
    }
  };
};

}  // namespace resolvent::detail::batch
