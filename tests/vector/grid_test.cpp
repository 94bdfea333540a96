// Every operation × where each operand is valid × scalar × size, with the copies that each case must make.

#include <fmt/core.h>

#include <optional>

#include "support/devices.hpp"
#include "support/placement.hpp"
#include "vector/operations.hpp"

namespace resolvent::testing {
namespace {

constexpr std::string_view operand_names = "wxy";

struct Case {
  Index size;
  std::array<Placement, 3> places;
  std::array<int, 3> roles = {0, 1, 2};  // Which of the three vectors serves as w, x and y.
  std::optional<int> bound;              // The vector that is bound to the CPU.
};

/// Whether a vector serves in one of these roles.
bool serves(const Case& test, int vector, std::string_view roles) {
  return std::ranges::any_of(roles,
                             [&](char role) { return test.roles[operand_names.find(role)] == vector; });
}

/// Those that the operation uses, in every combination.
std::vector<std::array<Placement, 3>> all_places(const Contract& contract) {
  std::vector<std::array<Placement, 3>> all;
  for (const Placement w : placements) {
    for (const Placement x : placements) {
      for (const Placement y : placements) {
        if (!contract.uses('x') && x != Placement::host) continue;
        if (!contract.uses('y') && y != Placement::host) continue;
        if (contract.uses('w') || w == Placement::host) all.push_back({w, x, y});
      }
    }
  }
  return all;
}

/// Within `relative` × |expected| + `absolute`; or neither is finite.
void expect_close(const char* what, const Values& found, const Values& expected, long double relative,
                  long double absolute) {
  ASSERT_EQ(found.size(), expected.size()) << what;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] == expected[i]) continue;
    const long double size = std::abs(expected[i]);
    if (!std::isfinite(size) && !std::isfinite(std::abs(found[i]))) continue;
    ASSERT_TRUE(std::isfinite(size) && std::abs(found[i] - expected[i]) <= relative * size + absolute)
        << what << "[" << i << "] is " << found[i] << ", not " << expected[i];
  }
}

void expect_copies(const Context& context, const Contract& contract, const Case& test, const Tally& tally,
                   Index scalar_bytes) {
  Index uploads = 0;
  Index downloads = 0;
  for (int vector = 0; vector < 3; ++vector) {
    if (test.size == 0 || !serves(test, vector, contract.reads)) continue;
    if (test.bound) {
      downloads += downloads_to_read(context, test.places[vector]);
    } else {
      uploads += uploads_to_read(context, test.places[vector]);
    }
  }
  EXPECT_EQ(tally.uploads(), uploads);
  EXPECT_EQ(tally.downloads(), downloads);
  EXPECT_EQ(tally.uploaded_bytes() + tally.downloaded_bytes(),
            (uploads + downloads) * test.size * scalar_bytes);
}

IndexList rotation(const Context& context, Index size) {
  std::vector<Index> indices(size);
  for (Index k = 0; k < size; ++k) indices[k] = (k + 1) % size;
  IndexList list(context, indices);
  list.array().device_read();
  return list;
}

template <class T>
Values exact_values(const std::vector<T>& values) {
  Values converted(values.size());
  std::ranges::transform(values, converted.begin(), exact<T>);
  return converted;
}

/// Three vectors, placed as a case says, and what they should hold. An operand that must not be read holds
/// NaN.
template <class T>
struct Operands {
  Operands(const Context& context, const Contract& contract, const Case& test) {
    for (int k = 0; k < 3; ++k) {
      std::vector values(test.size, T{7});
      if (serves(test, k, contract.reads)) {
        values = random_values<T>(test.size, k + 1);
      } else if (serves(test, k, contract.writes) || serves(test, k, contract.ignores)) {
        values.assign(test.size, not_a_number<T>());
      }
      expected[k] = exact_values(place(vectors.emplace_back(context, test.size), values, test.places[k]));
    }
    if (test.bound) vectors[*test.bound].bind_to_cpu();
  }

  void expect_values() const {
    for (int k = 0; k < 3; ++k) {
      expect_close(std::array{"w", "x", "y"}[k], exact_values(vectors[k].to_host()), expected[k],
                   4 * roundoff<T>, 4 * roundoff<T>);
    }
  }

  std::vector<Vector<T>> vectors;
  std::array<Values, 3> expected;
};

template <class T>
void check(const Context& context, const TestedOperation<T>& operation, const Case& test) {
  const Contract& contract = operation.contract;
  const auto [w, x, y] = test.roles;
  SCOPED_TRACE(fmt::format("{} of {} entries; vectors {}{}{} on {}, {}, {}; bound: {}", contract.name,
                           test.size, w, x, y, to_string(test.places[0]), to_string(test.places[1]),
                           to_string(test.places[2]), test.bound.value_or(-1)));
  Operands<T> operands(context, contract, test);
  auto& [vectors, expected] = operands;
  const IndexList indices = rotation(context, test.size);
  Call<T> call{vectors[w], vectors[x], vectors[y], indices};

  if (contract.refuses_aliasing && (w == x || (w == y && contract.uses('y')))) {
    EXPECT_THROW(operation.run(call), AccessError);
    return operands.expect_values();
  }
  const Tally tally(context);
  operation.run(call);
  expect_copies(context, contract, test, tally, sizeof(T));
  if (contract.numbers_if_empty.empty() && tally.uploads() + tally.downloads() == 0) {
    EXPECT_EQ(tally.waits(), 0);
  }

  Values numbers = test.size == 0 ? contract.numbers_if_empty : Values(contract.numbers_if_empty.size());
  for (Index i = 0; i < test.size; ++i) {
    Step step{i,
              test.size,
              expected[w],
              expected[x],
              expected[w][i],
              expected[x][i],
              expected[y][i],
              numbers,
              exact(call.a),
              exact(call.b),
              exact(call.c),
              is_complex<T>,
              std::numeric_limits<Real<T>>::digits};
    contract.naive(step);
  }
  // Sums are kept in double precision, and then rounded.
  expect_close("the result", call.numbers, numbers, 4 * roundoff<T>, 4 * roundoff<double> * test.size);
  operands.expect_values();
}

/// Stops at the first failure, which would otherwise come with thousands like it.
template <class T>
void check_all(std::vector<Case> (*cases)(const Contract& contract)) {
  on_every_device([&](const Context& context) {
    for (const TestedOperation<T>& operation : operations<T>()) {
      for (const Case& test : cases(operation.contract)) {
        check(context, operation, test);
        if (::testing::Test::HasFailure()) return;
      }
    }
  });
}

std::vector<Case> placed_cases(const Contract& contract) {
  std::vector<Case> cases;
  for (const auto& places : all_places(contract)) {
    for (const Index size : {0, 1, 37}) cases.push_back({size, places});
  }
  return cases;
}

/// Several teams on every device, with whole tiles and a remainder.
std::vector<Case> long_case(const Contract& /*contract*/) {
  return {{16'999, {Placement::host, Placement::device, Placement::both}}};
}

std::vector<Case> aliased_cases(const Contract& /*contract*/) {
  std::vector<Case> cases;
  for (const auto& roles : {std::array{0, 0, 2}, {0, 1, 0}, {0, 1, 1}, {0, 0, 0}}) {
    for (const Placement place : placements) cases.push_back({37, {place, place, place}, roles});
  }
  return cases;
}

std::vector<Case> bound_cases(const Contract& contract) {
  std::vector<Case> cases;
  for (const auto& places : all_places(contract)) {
    for (int bound = 0; bound < 3; ++bound) {
      if (contract.uses(operand_names[bound])) cases.push_back({.size = 5, .places = places, .bound = bound});
    }
  }
  return cases;
}

template <class T>
class VectorGrid : public ::testing::Test {};
TYPED_TEST_SUITE(VectorGrid, Scalars);

TYPED_TEST(VectorGrid, WhereverOperandsAreValid) { check_all<TypeParam>(placed_cases); }

TYPED_TEST(VectorGrid, OnLongVectors) { check_all<TypeParam>(long_case); }

TYPED_TEST(VectorGrid, AliasingIsRightOrRefused) { check_all<TypeParam>(aliased_cases); }

TYPED_TEST(VectorGrid, OneBoundOperandTakesTheWorkToTheCpu) { check_all<TypeParam>(bound_cases); }

TYPED_TEST(VectorGrid, DuplicateIsIndependentAndKeepsTheBinding) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const Placement placement : placements) {
      for (const bool bound : {false, true}) {
        Vector<T> x(context, 37);
        const auto values = place(x, random_values<T>(37, 1), placement);
        x.bind_to_cpu(bound);
        const Tally tally(context);
        const Vector<T> copy = x.duplicate();
        EXPECT_EQ(tally.uploads(), bound ? 0 : uploads_to_read(context, placement));
        EXPECT_EQ(tally.downloads(), bound ? downloads_to_read(context, placement) : 0);
        x.set(9);
        EXPECT_TRUE(copy.to_host() == values);
        EXPECT_EQ(copy.bound_to_cpu(), bound);
      }
    }
  });
}

/// 0 to 17 vectors cross every kernel's width, and 33 and 40 take three passes.
TYPED_TEST(VectorGrid, MultiDotAndMultiAxpyOfAnyNumberOfVectors) {
  using T = TypeParam;
  static constexpr Index n = 301;
  on_every_device([](const Context& context) {
    std::vector<Vector<T>> xs;
    std::vector<Values> exact_xs;
    for (unsigned j = 0; j < 40; ++j) {
      exact_xs.push_back(
          exact_values(place(xs.emplace_back(context, n), random_values<T>(n, j), placements[1 + j % 3])));
    }
    for (const int count : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 33, 40}) {
      SCOPED_TRACE(count);
      const auto alphas = random_values<T>(count, 100);
      Vector<T> y(context, random_values<T>(n, 101));
      const Values old = exact_values(y.to_host());
      Values dots(count);
      Values sum = old;
      for (int j = 0; j < count; ++j) {
        for (Index i = 0; i < n; ++i) {
          dots[j] += std::conj(exact_xs[j][i]) * old[i];
          sum[i] += exact(alphas[j]) * exact_xs[j][i];
        }
      }
      const auto some = std::span(xs).first(count);
      expect_close("dots", exact_values(multi_dot(some, y)), dots, roundoff<T>, n * roundoff<double>);
      y.multi_axpy(alphas, some);
      expect_close("y", exact_values(y.to_host()), sum, 0, 4 * count * roundoff<T>);
    }
  });
}

/// Each operand in turn is given the wrong length, or an output partly overlaps it.
TEST(VectorRefusals, ChangeNothing) {
  on_every_device([](const Context& context) {
    const auto values = random_values<double>(30, 1);
    const IndexList indices = rotation(context, 8);
    for (const auto& [run, contract] : operations<double>()) {
      for (const char operand : {'x', 'y'}) {
        if (!contract.uses(operand) || !(contract.uses('w') || contract.uses('y'))) continue;
        SCOPED_TRACE(fmt::format("{}, {}", contract.name, operand));
        Vector<double> all = placed(context, values, Placement::host);
        const auto attempt = [&, run = run](Vector<double> odd) {
          Vector<double> w = all.view(0, 8);
          Vector<double> other = all.view(20, 8);
          Call<double> call{w, operand == 'x' ? odd : other, operand == 'y' ? odd : other, indices};
          run(call);
        };
        EXPECT_THROW(attempt(all.view(10, 7)), InputError);
        EXPECT_THROW(attempt(Vector<double>(Context::cpu(), 8)), InputError);
        if (contract.writes_to('w')) {
          EXPECT_THROW(attempt(all.view(7, 8)), AccessError);
        }
        EXPECT_TRUE(all.to_host() == values);
      }
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
