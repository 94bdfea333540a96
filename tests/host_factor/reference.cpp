#include "reference.hpp"

#include <numeric>
#include <set>

namespace resolvent::testing {

HostPattern canonical(const HostPattern& pattern) {
  std::vector<std::set<LocalIndex>> sets(pattern.rows());
  pattern.for_each_entry([&](Index row, Index k) { sets[row].insert(pattern.columns[k]); });
  std::vector<std::vector<LocalIndex>> rows;
  for (LocalIndex row = 0; row < pattern.rows(); ++row) {
    sets[row].insert(row);
    rows.emplace_back(sets[row].begin(), sets[row].end());
  }
  return from_rows(pattern.rows(), rows);
}

Order shuffled_order(Index rows) {
  Order order(rows);
  std::iota(order.begin(), order.end(), 0);
  // Sattolo's shuffle gives one long cycle.
  std::mt19937 generator(7);
  for (Index k = rows - 1; k > 0; --k) std::swap(order[k], order[generator() % k]);
  return order;
}

HostPattern renumbered(const HostPattern& pattern, const Order& order) {
  Order steps(order.size());
  for (LocalIndex step = 0; step < pattern.rows(); ++step) steps[order[step]] = step;
  std::vector<std::vector<LocalIndex>> rows(pattern.rows());
  pattern.for_each_entry([&](Index row, Index k) { rows[steps[row]].push_back(steps[pattern.columns[k]]); });
  return canonical(from_rows(pattern.rows(), rows));
}

void expect_canonical(PatternView pattern) {
  const HostPattern copy{pattern.rows(),
                         {pattern.offsets.begin(), pattern.offsets.end()},
                         {pattern.columns.begin(), pattern.columns.end()}};
  EXPECT_EQ(copy.columns, canonical(copy).columns);
}

long double product_error(const Dense& a, const Dense& factors, const Order& order) {
  const Index size = std::ssize(a);
  long double worst = 0;
  for (Index step = 0; step < size; ++step) {
    const Index i = order[step];
    std::vector<Exact> difference = a[i];
    long double scale = 0;
    for (Index inner = 0; inner <= step; ++inner) {
      const Index k = order[inner];
      for (const Index j : std::span(order).subspan(inner)) {
        const Exact term = factors[i][k] / factors[k][k] * factors[k][j];
        difference[j] -= term;
        scale += std::abs(term);
      }
    }
    for (const Exact entry : difference) {
      const long double error = std::abs(entry) / scale;
      if (std::isnan(error)) return error;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

Dense dense_threshold_factors(const Dense& a, const Order& order, double drop_tolerance, Index max_row_fill) {
  Dense factors = a;
  for (Index step = 0; step < std::ssize(a); ++step) {
    const Index i = order[step];
    std::vector<Exact>& row = factors[i];
    long double norm = 0;
    for (const Exact entry : row) norm += std::norm(entry);
    const auto drop = [&](Index j) {
      if (std::abs(row[j]) < drop_tolerance * std::sqrt(norm)) row[j] = 0;
    };

    for (Index inner = 0; inner < step; ++inner) {
      const Index k = order[inner];
      drop(k);
      for (const Index j : std::span(order).subspan(inner + 1))
        row[j] -= row[k] / factors[k][k] * factors[k][j];
    }
    for (Order side :
         {Order(order.begin(), order.begin() + step), Order(order.begin() + step + 1, order.end())}) {
      std::ranges::for_each(side, drop);
      if (max_row_fill < 0) continue;
      std::ranges::sort(side, std::greater(), [&](Index j) { return std::abs(row[j]); });
      const Index allowed =
          max_row_fill + std::ranges::count_if(side, [&](Index j) { return a[i][j] != 0.0L; });
      for (Index rank = allowed; rank < std::ssize(side); ++rank) row[side[rank]] = 0;
    }
  }
  return factors;
}

HostPattern dense_fill_pattern(const HostPattern& pattern, const Order& order, int levels) {
  const Index size = pattern.rows();
  std::vector level(size, std::vector<Index>(size, Index{levels} + 1));
  pattern.for_each_entry([&](Index row, Index k) { level[row][pattern.columns[k]] = 0; });
  for (Index step = 0; step < size; ++step) {
    const Index k = order[step];
    const auto later = std::span(order).subspan(step + 1);
    for (const Index i : later) {
      for (const Index j : later) level[i][j] = std::min(level[i][j], level[i][k] + level[k][j] + 1);
    }
  }
  std::vector<std::vector<LocalIndex>> rows(size);
  for (Index i = 0; i < size; ++i) {
    for (LocalIndex j = 0; j < size; ++j) {
      if (level[i][j] <= levels) rows[i].push_back(j);
    }
  }
  return from_rows(size, rows);
}

void expect_refusal(const std::function<void()>& call, Cause cause, Index index) {
  using namespace ::testing;  // NOLINT(google-build-using-namespace)
  EXPECT_THAT(
      call,
      Throws<FactorisationError>(AllOf(
          Property(&FactorisationError::cause, cause), Property(&FactorisationError::column, index),
          Property(&FactorisationError::what, ContainsRegex("(row|column) " + std::to_string(index))))));
}

void expect_input_error(const std::function<void()>& call, const std::string& words) {
  EXPECT_THAT(call, ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(words)));
}

}  // namespace resolvent::testing
