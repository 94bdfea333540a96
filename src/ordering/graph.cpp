#include "ordering/graph.hpp"

#include <fmt/format.h>

#include <iterator>

#include "resolvent/error.hpp"

namespace resolvent::detail::host {
namespace {

/// The rows meet each column's entries in the order in which its own row lists them.
bool is_symmetric(PatternView pattern) {
  std::vector<Index> next(pattern.offsets.begin(), pattern.offsets.end());
  for (LocalIndex row = 0; row < pattern.rows(); ++row) {
    for (const LocalIndex column : columns_of(pattern, row)) {
      const Index mirror = next[column]++;
      if (mirror == pattern.offsets[column + 1] || pattern.columns[mirror] != row) return false;
    }
  }
  return true;
}

}  // namespace

Pattern transposed(PatternView pattern) {
  const auto mirrored = [&](auto emit) {
    for_each_entry(pattern, [&](Index row, Index column, Index) { emit(column, row, char{}); });
  };
  return gather_rows<char>(pattern.rows(), mirrored).pattern;
}

Pattern symmetrised(PatternView pattern) {
  if (is_symmetric(pattern)) {
    return {{pattern.offsets.begin(), pattern.offsets.end()},
            {pattern.columns.begin(), pattern.columns.end()}};
  }
  const Pattern transpose = transposed(pattern);
  Pattern both{{0}, {}};
  both.columns.reserve(pattern.columns.size());
  for (Index row = 0; row < pattern.rows(); ++row) {
    std::ranges::set_union(columns_of(pattern, row), columns_of(transpose.view(), row),
                           std::back_inserter(both.columns));
    both.offsets.push_back(std::ssize(both.columns));
  }
  return both;
}

Order natural_order(Index rows) {
  Order order(rows);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<LocalIndex> steps_of(const Order& order, Index rows) {
  if (std::ssize(order) != rows) {
    throw InputError(
        fmt::format("the ordering has {} entries, but the matrix has {} rows", order.size(), rows));
  }
  std::vector<LocalIndex> steps(rows, -1);
  for (LocalIndex step = 0; step < rows; ++step) {
    const LocalIndex unknown = order[step];
    if (unknown < 0 || unknown >= rows) {
      throw InputError(fmt::format("the ordering names row {}, but the rows are 0 to {}", unknown, rows - 1));
    }
    if (steps[unknown] >= 0) throw InputError(fmt::format("the ordering names row {} twice", unknown));
    steps[unknown] = step;
  }
  return steps;
}

}  // namespace resolvent::detail::host
