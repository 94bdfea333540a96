#include "reference.hpp"

#include <numeric>
#include <set>

namespace resolvent::testing {

NaiveIlu::NaiveIlu(const HostPattern& pattern, const std::vector<Exact>& values, const Order& order,
                   int levels)
    : order_(order), rows_(order.size()) {
  Order steps(order.size());
  for (Index step = 0; step < std::ssize(order); ++step) steps[order[step]] = step;
  pattern.for_each_entry(
      [&](Index row, Index k) { rows_[steps[row]][steps[pattern.columns[k]]].value += values[k]; });

  for (Index i = 0; i < std::ssize(rows_); ++i) {
    auto& row = rows_[i];
    row.try_emplace(i);
    for (auto left = row.begin(); left->first < i; ++left) {
      if (left->second.level > levels) continue;
      const auto& above = rows_[left->first];
      left->second.value /= above.at(left->first).value;
      for (auto right = above.upper_bound(left->first); right != above.end(); ++right) {
        const int level = left->second.level + right->second.level + 1;
        Entry& entry = row.try_emplace(right->first, Entry{0, level}).first->second;
        entry = {entry.value - left->second.value * right->second.value, std::min(entry.level, level)};
      }
    }
    std::erase_if(row, [&](const auto& entry) { return entry.second.level > levels; });
  }
}

Index NaiveIlu::entries() const {
  return std::transform_reduce(rows_.begin(), rows_.end(), Index{0}, std::plus(), std::ranges::ssize);
}

std::vector<Exact> NaiveIlu::times_factor(bool lower, Form form, const std::vector<Exact>& x) const {
  std::vector<Exact> y = lower ? x : std::vector<Exact>(x.size());
  for (Index i = 0; i < std::ssize(rows_); ++i) {
    for (const auto& [j, entry] : rows_[i]) {
      if ((j < i) != lower) continue;
      const Exact value =
          form == Form::adjoint || form == Form::conjugated ? std::conj(entry.value) : entry.value;
      const bool swaps = form == Form::adjoint || form == Form::transposed;
      y[order_[swaps ? j : i]] += value * x[order_[swaps ? i : j]];
    }
  }
  return y;
}

double NaiveIlu::misfit(Form form, const std::vector<Exact>& x, const std::vector<Exact>& b) const {
  const bool lower_first = form == Form::adjoint || form == Form::transposed;
  const std::vector<Exact> product = times_factor(!lower_first, form, times_factor(lower_first, form, x));
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < b.size(); ++i) {
    error += std::norm(product[i] - b[i]);
    size += std::norm(b[i]);
  }
  return static_cast<double>(std::sqrt(error / size));
}

Order natural_order(Index size) {
  Order order(size);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order shuffled_order(Index size) {
  Order order = natural_order(size);
  std::shuffle(order.begin(), order.end(), std::mt19937(5));
  return order;
}

Order greedy_colour_order(const HostPattern& pattern) {
  std::vector<int> colours(pattern.rows(), -1);
  for (Index row = 0; row < pattern.rows(); ++row) {
    std::set<int> taken;
    for (Index k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k)
      taken.insert(colours[pattern.columns[k]]);
    for (colours[row] = 0; taken.contains(colours[row]);) ++colours[row];
  }
  Order order = natural_order(pattern.rows());
  std::ranges::stable_sort(order, {}, [&](Index row) { return colours[row]; });
  return order;
}

}  // namespace resolvent::testing
