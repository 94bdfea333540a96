// The scaling of complete factors, against dense matrices and across devices.

#include "factor/direct/analysis/scaling/scaling.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "core/internals.hpp"
#include "factor/factor_pattern.hpp"
#include "factor/launch.hpp"
#include "ordering/graph.hpp"
#include "support/devices.hpp"

namespace resolvent::detail {
namespace scaling_test {

using host::Symmetry;
using ::testing::HasSubstr;
using testing::on_accelerators;
using testing::on_every_device;
using ::testing::ThrowsMessage;

template <class S>
using Sparse = std::map<std::pair<int, int>, S>;

/// Rows as they are given, unsorted and with repeats.
template <class V>
struct Given {
  std::vector<std::vector<std::pair<LocalIndex, V>>> rows;

  explicit Given(int n) : rows(n) {}
  void add(int row, int column, V value) { rows[row].emplace_back(column, value); }
  void couple(int row, int column, V value) {
    add(row, column, value);
    add(column, row, value);
  }

  Sparse<Wide<V>> summed() const {
    Sparse<Wide<V>> sums;
    for (int row = 0; row < std::ssize(rows); ++row) {
      sums[{row, row}];
      for (const auto& [column, value] : rows[row]) sums[{row, column}] += widen(value);
    }
    return sums;
  }

  host::Rows<V> csr() const {
    host::Rows<V> matrix{{{0}, {}}, {}};
    for (const auto& row : rows) {
      for (const auto& [column, value] : row) {
        matrix.pattern.columns.push_back(column);
        matrix.values.push_back(value);
      }
      matrix.pattern.offsets.push_back(std::ssize(matrix.values));
    }
    return matrix;
  }

  Given<Wide<V>> sorted() const {
    Given<Wide<V>> tidy(static_cast<int>(rows.size()));
    for (const auto& [place, value] : summed()) tidy.add(place.first, place.second, value);
    return tidy;
  }
};

template <class S>
struct Scaled {
  Symmetry symmetry;
  Sparse<S> values;  ///< Without zeros.
  std::vector<double> row_scales;
  std::vector<double> column_scales;
  std::vector<LocalIndex> origins;
  std::vector<LocalIndex> partners;
  std::vector<char> is_weak;
  bool has_new_graph;

  double size(int row, int column) const {
    const auto found = values.find({row, column});
    return found == values.end() ? 0 : host::magnitude(found->second);
  }
};

template <class V>
class Scaler {
 public:
  using S = Wide<V>;

  Scaler(const Context& context, const Given<V>& matrix, Symmetry symmetry)
      : backend_(backend_of(context)),
        pattern_(backend_, matrix.csr().pattern),
        values_(backend_, pattern_.view().entries),
        scaling_(backend_, pattern_.view(), symmetry, 1e-10) {}

  bool shares_pattern() const { return scaling_.graph().columns == pattern_.view().columns; }

  /// It also checks that the result is P R A C, for A = `expected`.
  Scaled<S> scale(const Given<V>& matrix, double shift, const Sparse<S>& expected) {
    if (values_.size() > 0)
      backend_.copy(values_.data(), matrix.csr().values.data(), {values_.bytes()}, Direction::to_device);
    const ScaledGraph<S> found = scaling_.scale({pattern_.view(), values_.data()}, shift);
    const Index n = found.graph.rows;
    Scaled<S> scaled{found.symmetry,
                     entries_of(found),
                     fetch(found.row_scales, n),
                     fetch(found.column_scales, n),
                     fetch(found.origins, n),
                     fetch(found.partners, n),
                     fetch(reinterpret_cast<const char*>(found.is_weak), n),
                     found.has_new_graph};
    const host::Order places =
        scaled.origins.empty() ? host::natural_order(n) : host::steps_of(scaled.origins, n);
    Sparse<S> product;
    for (const auto& [place, value] : expected) {
      const auto [row, column] = place;
      if (value != S{})
        product[{places[row], column}] = value * scaled.row_scales[row] * scaled.column_scales[column];
    }
    EXPECT_TRUE(scaled.values == product);
    return scaled;
  }
  Scaled<S> scale(const Given<V>& matrix) { return scale(matrix, 0, matrix.summed()); }

 private:
  template <class Value>
  std::vector<Value> fetch(const Value* data, Index size) const {
    return downloaded(backend_, data, data != nullptr ? size : 0);
  }

  Sparse<S> entries_of(const ScaledGraph<S>& found) const {
    const Pattern& graph = found.graph;
    const host::Pattern pattern{fetch(graph.offsets, graph.rows + 1), fetch(graph.columns, graph.entries)};
    EXPECT_EQ(host::symmetrised(pattern.view()).columns, pattern.columns);
    const std::vector<S> values = fetch(found.values, graph.entries);
    const std::vector<S> mirror_values = fetch(found.mirror_values, graph.entries);
    Sparse<S> entries;
    Sparse<S> mirrored;
    host::for_each_entry(pattern.view(), [&](int row, int column, Index k) {
      if (values[k] != S{}) entries[{row, column}] = values[k];
      if (!mirror_values.empty() && mirror_values[k] != S{}) mirrored[{column, row}] = mirror_values[k];
    });
    EXPECT_TRUE(found.symmetry == Symmetry::none ? mirrored == entries : mirror_values.empty());
    return entries;
  }

  Backend& backend_;
  FactorPattern pattern_;
  Buffer<V> values_;
  PivotScaling<V> scaling_;
};

template <class V>
Scaled<Wide<V>> scaled_on(const Context& context, const Given<V>& matrix, Symmetry symmetry) {
  return Scaler<V>(context, matrix, symmetry).scale(matrix);
}

Scaled<double> scaled_on_host(const Given<double>& matrix, Symmetry symmetry) {
  return scaled_on(Context::cpu(), matrix.sorted(), symmetry);
}

/// A network of conductances, assembled one at a time. Unknown 0 is coupled to all.
template <class V>
Given<V> network(int n) {
  std::mt19937 random(1);
  Given<V> matrix(n);
  for (int k = 0; k < 3 * n; ++k) {
    const int one = k % n;
    const int other = k < n ? 0 : static_cast<int>(random() % n);
    const auto conductance = static_cast<V>(1 + random() % 8);
    matrix.couple(one, other, -conductance);
    matrix.add(one, one, 2 * conductance);
    matrix.add(other, other, 2 * conductance);
  }
  return matrix;
}

/// A chain of 3m unknowns, and m constraints on four of them each.
Given<double> saddle_point(int m, double regularisation) {
  Given<double> matrix(4 * m);
  for (int i = 0; i < 3 * m; ++i) {
    matrix.add(i, i, 2);
    if (i > 0) matrix.couple(i, i - 1, -1);
  }
  for (int i = 0; i < m; ++i) {
    for (int k = 0; k < 4; ++k) matrix.couple(3 * m + i, (3 * i + k) % (3 * m), 1e3 * (k + 1));
    if (regularisation != 0) matrix.add(3 * m + i, 3 * m + i, -regularisation);
  }
  return matrix;
}

Given<double> in_other_units(Given<double> matrix) {
  const auto unit = [](int i) { return std::ldexp(1.0, i * 37 % 61 - 30); };
  for (int row = 0; row < std::ssize(matrix.rows); ++row) {
    for (auto& [column, value] : matrix.rows[row]) value *= unit(row) * unit(column);
  }
  return matrix;
}

/// Its large entries lie one place to the right of the diagonal, or the given way from it.
Given<double> cyclic(int n, int heavy_offset = 1) {
  Given<double> matrix(n);
  for (int row = 0; row < n; ++row) {
    for (const int offset : {0, 1, 3})
      matrix.add(row, (row + offset) % n, offset == heavy_offset ? 1e3 + row : 1);
  }
  return matrix;
}

TEST(Scaling, IsTheSameInAnyFormAndOnAnyDeviceForAStrongDiagonal) {
  on_every_device([](const Context& context) {
    for (const Symmetry symmetry : {Symmetry::definite, Symmetry::hermitian, Symmetry::none}) {
      for (const int n : {0, 1, 300}) {
        const Given<double> matrix = network<double>(n);
        const Scaled<double> expected = scaled_on_host(matrix, symmetry);
        for (const Scaled<double>& scaled :
             {scaled_on(context, matrix, symmetry), scaled_on(context, matrix.sorted(), symmetry),
              scaled_on(context, network<float>(n), symmetry)}) {
          EXPECT_EQ(scaled.symmetry, symmetry);
          EXPECT_EQ(scaled.row_scales, expected.row_scales);
          EXPECT_EQ(scaled.column_scales, expected.column_scales);
          EXPECT_TRUE(scaled.partners.empty() && scaled.is_weak.empty() && scaled.origins.empty());
        }
      }
    }
  });
}

TEST(Scaling, SharesARegularPatternAndAllocatesOnce) {
  on_accelerators([](const Context& context) {
    const Given<double> matrix = saddle_point(20, 0).sorted();
    Scaler<double> scaler(context, matrix, Symmetry::hermitian);
    EXPECT_TRUE(scaler.shares_pattern());
    EXPECT_TRUE(scaler.scale(matrix).has_new_graph);
    const testing::Tally tally(context);
    EXPECT_FALSE(scaler.scale(in_other_units(matrix)).has_new_graph);
    EXPECT_EQ(tally.allocations(), 0);
  });
}

TEST(Scaling, ShiftsTheDiagonal) {
  Given<double> matrix(3);
  matrix.add(0, 0, 2);
  matrix.couple(0, 1, -6);
  on_every_device([&](const Context& context) {
    for (const Symmetry symmetry : {Symmetry::hermitian, Symmetry::none})
      Scaler<double>(context, matrix, symmetry)
          .scale(matrix, 0.5, {{{0, 0}, 3}, {{0, 1}, -6}, {{1, 0}, -6}, {{1, 1}, 3}, {{2, 2}, 0.5}});
  });
}

TEST(Scaling, MarksOnlyTheMultipliersOfASaddlePointInAnyUnits) {
  constexpr int m = 40;
  std::vector<char> multipliers(3 * m, 0);
  multipliers.resize(4 * m, 1);
  on_accelerators([&](const Context& context) {
    for (const double regularisation : {0.0, 1e-9}) {
      const Given<double> matrix = saddle_point(m, regularisation);
      const Given<double> other = in_other_units(matrix);
      const Scaled<double> symmetric = scaled_on(context, matrix, Symmetry::hermitian);
      EXPECT_EQ(symmetric.values, scaled_on(context, other, Symmetry::hermitian).values);
      for (const Scaled<double>& scaled : {symmetric, scaled_on(context, matrix, Symmetry::none)}) {
        EXPECT_EQ(scaled.is_weak, multipliers);
        EXPECT_TRUE(scaled.partners.empty() && scaled.origins.empty());
        for (const auto& [place, value] : scaled.values) EXPECT_LT(std::abs(value), 4);
      }
      // LU's scales follow the units less closely, and may come from a matching.
      for (const auto& [place, value] : scaled_on(context, other, Symmetry::none).values)
        EXPECT_LT(std::abs(value), 4);
    }
  });
}

TEST(Scaling, PairsWeakUnknownsAcrossTheirHeaviestCouplings) {
  constexpr int m = 200;
  on_every_device([&](const Context& context) {
    for (const double diagonal : {0.0, 1e-8}) {
      Given<double> matrix(2 * m);
      for (int i = 0; i < m; ++i) {
        matrix.add(i, i, diagonal);
        matrix.add(m + i, m + i, -diagonal);
        for (int j = std::max(i - 1, 0); j <= std::min(i + 1, m - 1); ++j)
          matrix.couple(i, m + j, i == j ? 4 : -1);
      }
      for (const Symmetry symmetry : {Symmetry::hermitian, Symmetry::none}) {
        const Scaled<double> scaled = scaled_on(context, matrix, symmetry);
        ASSERT_EQ(scaled.partners.size(), 2 * m);
        for (int i = 0; i < 2 * m; ++i) EXPECT_EQ(scaled.partners[i], (i + m) % (2 * m));
        EXPECT_TRUE(scaled.is_weak.empty());
      }
    }
  });
}

TEST(Scaling, LeavesNoTwoNeighboursUnpairedAmongEqualCouplings) {
  constexpr int n = 1000;
  Given<double> matrix(n);
  for (int i = 1; i < n; ++i) matrix.couple(i, i - 1, 1);
  on_every_device([&](const Context& context) {
    const Scaled<double> scaled = scaled_on(context, matrix, Symmetry::hermitian);
    for (int i = 0; i < n; ++i) {
      const int partner = scaled.partners.at(i);
      EXPECT_EQ(scaled.partners.at(partner), i);
      EXPECT_EQ(std::abs(partner - i), scaled.is_weak.at(i) != 0 ? 0 : 1);
      EXPECT_FALSE(i > 0 && scaled.is_weak[i] != 0 && scaled.is_weak[i - 1] != 0);
    }
  });
}

TEST(Scaling, ReordersTheRowsOfAnUnsymmetricPatternAndSaysWhenTheGraphChanges) {
  constexpr int n = 50;
  on_every_device([&](const Context& context) {
    Scaler<double> scaler(context, cyclic(n), Symmetry::none);
    for (const auto& [offset, is_new] :
         {std::pair{1, true}, {1, false}, {0, true}, {0, false}, {1, true}, {3, true}}) {
      const Scaled<double> scaled = scaler.scale(cyclic(n, offset));
      EXPECT_EQ(scaled.has_new_graph, is_new);
      EXPECT_EQ(scaled.origins, scaled_on_host(cyclic(n, offset), Symmetry::none).origins);
      for (int i = 0; i < n; ++i) EXPECT_GE(scaled.size(i, i), 0.25);
    }
  });
}

/// The rows of a grid's stencil in a random order. `value(random, is_diagonal)` gives each entry.
template <class Value>
Given<double> shuffled_grid(int width, int height, Value value) {
  std::mt19937 random(2);
  const int n = width * height;
  Given<double> matrix(n);
  for (int row = 0; row < n; ++row) {
    for (const int column : {row - width, row - 1, row, row + 1, row + width}) {
      if (column >= 0 && column < n) matrix.add(row, column, value(random, row == column));
    }
  }
  std::ranges::shuffle(matrix.rows, random);
  return matrix;
}

/// The rows are a matching as heavy as the host's, and the scales leave it among the largest entries.
void expect_heaviest(const Given<double>& matrix, const Scaled<double>& scaled) {
  const Sparse<double> entries = matrix.summed();
  const auto weight = [&](const std::vector<LocalIndex>& origins) {
    Index sum = 0;
    for (int i = 0; i < std::ssize(matrix.rows); ++i) sum += std::ilogb(entries.at({origins.at(i), i}));
    return sum;
  };
  EXPECT_EQ(weight(scaled.origins), weight(scaled_on_host(matrix, Symmetry::none).origins));
  for (const auto& [place, value] : scaled.values) EXPECT_LT(std::abs(value), 2);
  for (int i = 0; i < std::ssize(matrix.rows); ++i) EXPECT_GE(scaled.size(i, i), 0.25);
}

TEST(Scaling, MatchesShuffledRowsAsHeavilyAsTheHost) {
  on_every_device([](const Context& context) {
    for (const int range : {1, 3, 20, 200}) {
      const auto value = [&](std::mt19937& random, bool) {
        return std::ldexp(1.5, static_cast<int>(random() % range));
      };
      for (const int side : {4, 12, 50}) {
        const Given<double> matrix = shuffled_grid(side, side, value);
        const Scaled<double> scaled = scaled_on(context, matrix, Symmetry::none);
        expect_heaviest(matrix, scaled);
        const Scaled<double> again = scaled_on(context, matrix, Symmetry::none);
        EXPECT_EQ(again.origins, scaled.origins);
        EXPECT_EQ(again.values, scaled.values);
      }
    }
  });
}

TEST(Scaling, FindsADominantDiagonalAgainWithoutTheHostOrNewMemory) {
  // All the entries have one exponent.
  const Given<double> matrix =
      shuffled_grid(40, 40, [](std::mt19937&, bool is_diagonal) { return is_diagonal ? 1.9 : -1.0; });
  const host::Rows<double> rows = matrix.csr();
  on_every_device([&](const Context& context) {
    const Scaled<double> scaled = scaled_on(context, matrix, Symmetry::none);
    for (int i = 0; i < std::ssize(matrix.rows); ++i) EXPECT_EQ(scaled.size(i, i), 1.9);

    Backend& backend = backend_of(context);
    const FactorPattern pattern(backend, rows.pattern);
    const Buffer<double> values(backend, std::ssize(rows.values));
    backend.copy(values.data(), rows.values.data(), {values.bytes()}, Direction::to_device);
    PivotScaling<double> scaling(backend, pattern.view(), Symmetry::none, 0);
    EXPECT_TRUE(scaling.scale({pattern.view(), values.data()}, 0).has_new_graph);
    const testing::Tally tally(context);
    EXPECT_FALSE(scaling.scale({pattern.view(), values.data()}, 0).has_new_graph);
    EXPECT_EQ(tally.allocations(), 0);
    EXPECT_EQ(tally.downloaded_bytes(), 0);
  });
}

TEST(Scaling, LeavesAPathAlongAChainToTheHost) {
  // Each row prefers the next one's column, but the last row has no other.
  constexpr int n = 3000;
  Given<double> matrix(n);
  for (int row = 0; row < n; ++row) {
    matrix.add(row, row, 1);
    if (row + 1 < n) matrix.add(row, row + 1, 1.5);
  }
  std::ranges::shuffle(matrix.rows, std::mt19937(1));
  on_every_device(
      [&](const Context& context) { expect_heaviest(matrix, scaled_on(context, matrix, Symmetry::none)); });
}

TEST(Scaling, NamesOneOfTheRowsThatShareTooFewColumns) {
  Given<double> matrix =
      shuffled_grid(20, 20, [](std::mt19937& random, bool) { return 1.0 + random() % 50; });
  for (const int row : {31, 170, 305}) matrix.rows[row] = {{8, 1.0}, {250, row}};
  on_every_device([&](const Context& context) {
    EXPECT_THAT(
        [&] { scaled_on(context, matrix, Symmetry::none); },
        ThrowsMessage<FactorisationError>(::testing::ContainsRegex("no pivot for row (31|170|305)[^0-9]")));
  });
}

TEST(Scaling, KeepsItsMatchingUntilTheValuesDrift) {
  const auto times = [](double factor) {
    Given<double> matrix = cyclic(50);
    for (auto& [column, value] : matrix.rows[7]) value *= factor;
    return matrix;
  };
  on_every_device([&](const Context& context) {
    Scaler<double> scaler(context, times(1), Symmetry::none);
    const double first = scaler.scale(times(1)).row_scales[7];
    EXPECT_EQ(scaler.scale(times(4)).row_scales[7], first);
    EXPECT_EQ(scaler.scale(times(1024)).row_scales[7], first / 1024);
    EXPECT_EQ(scaler.scale(times(1)).row_scales[7], first);
  });
}

TEST(Scaling, TellsHermitianFromComplexSymmetric) {
  using Z = Complex<double>;
  on_every_device([](const Context& context) {
    const auto symmetry_with = [&](Z below, Symmetry expected) {
      Given<Z> matrix(2);
      matrix.rows = {{{0, Z{3}}, {1, Z{1, 1}}}, {{0, below}, {1, Z{3}}}};
      return scaled_on(context, matrix, expected).symmetry;
    };
    EXPECT_EQ(symmetry_with({1, -1 + 1e-12}, Symmetry::hermitian), Symmetry::hermitian);
    EXPECT_EQ(symmetry_with({1, 1}, Symmetry::hermitian), Symmetry::complex_symmetric);
    EXPECT_THROW(symmetry_with({1, 1}, Symmetry::definite), InputError);
    EXPECT_THROW(symmetry_with({1, 2}, Symmetry::hermitian), InputError);
  });
}

TEST(Scaling, NamesTheRowOrColumnThatItRefuses) {
  on_every_device([](const Context& context) {
    Given<double> matrix(4);
    for (const int i : {0, 1, 3}) matrix.add(i, i, 1);
    const auto scale = [&](Symmetry symmetry) {
      return [&, symmetry] { scaled_on(context, matrix, symmetry); };
    };
    EXPECT_THAT(scale(Symmetry::hermitian),
                ThrowsMessage<FactorisationError>(HasSubstr("no pivot for column 2")));
    matrix.add(3, 2, 1);
    EXPECT_THAT(scale(Symmetry::definite), ThrowsMessage<InputError>(HasSubstr("row 3, counted from 0")));
    EXPECT_THAT(scale(Symmetry::none), ThrowsMessage<FactorisationError>(HasSubstr("no pivot for row 2")));
    for (const int i : {1, 3}) matrix.couple(0, i, 1);
    EXPECT_THAT(scale(Symmetry::none), ThrowsMessage<FactorisationError>(HasSubstr("no pivot for row 2")));
  });
}

}  // namespace scaling_test
}  // namespace resolvent::detail
