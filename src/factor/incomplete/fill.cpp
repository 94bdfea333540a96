#include "factor/incomplete/fill.hpp"

#include "factor/incomplete/working_row.hpp"
#include "ordering/graph.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {
namespace {

/// Row k of the result is the one eliminated kth. Its columns are in the matrix's numbering, and ascend.
Pattern rows_by_step(PatternView pattern, const Order& order, const std::vector<LocalIndex>& steps,
                     int levels) {
  Pattern filled{{0}, {}};
  Triangle<int> sources;  // The entries of U whose level is low enough to cause fill, lowest first.
  std::vector<Entry<int>> row_sources;
  WorkingRow<int> row(pattern.rows());
  for (LocalIndex step = 0; step < pattern.rows(); ++step) {
    row.start(step);
    for (const LocalIndex column : columns_of(pattern, order[step])) row.at(steps[column]) = 0;
    row.eliminate([&](LocalIndex pivot, int lower_level) {
      filled.columns.push_back(order[pivot]);
      for (const auto [column, upper_level] : sources[pivot]) {
        if (upper_level >= levels - lower_level) break;
        const int offered = lower_level + upper_level + 1;
        int& level = row.at(column, offered);
        level = std::min(level, offered);
      }
    });

    filled.columns.push_back(order[step]);
    row_sources.clear();
    for (const LocalIndex column : row.upper()) {
      filled.columns.push_back(order[column]);
      if (row.at(column) < levels) row_sources.push_back({column, row.at(column)});
    }
    std::ranges::sort(row_sources, {}, &Entry<int>::value);
    sources.append(row_sources);
    std::sort(filled.columns.begin() + filled.offsets.back(), filled.columns.end());
    filled.offsets.push_back(std::ssize(filled.columns));
  }
  return filled;
}

}  // namespace

Pattern fill_pattern(PatternView pattern, const Order& order, int levels) {
  if (levels < 0) throw InputError(fmt::format("the levels of fill must be 0 or more, not {}", levels));
  return within_memory("ILU(k)", pattern, [&] {
    const std::vector<LocalIndex> steps = steps_of(order, pattern.rows());
    const Pattern by_step = rows_by_step(pattern, order, steps, levels);
    Pattern filled{{0}, {}};
    filled.columns.reserve(by_step.columns.size());
    for (const LocalIndex step : steps) {
      const auto columns = columns_of(by_step.view(), step);
      filled.columns.insert(filled.columns.end(), columns.begin(), columns.end());
      filled.offsets.push_back(std::ssize(filled.columns));
    }
    return filled;
  });
}

}  // namespace resolvent::detail::host
