#pragma once

#include <map>

#include "resolvent/dense_matrix.hpp"
#include "support/host_matrix.hpp"

namespace resolvent::testing {

using Order = std::vector<Index>;

/// The textbook's ILU(k), in higher precision: M = (I + L) U, with the unknowns renumbered by the order.
class NaiveIlu {
 public:
  NaiveIlu(const HostPattern& pattern, const std::vector<Exact>& values, const Order& order, int levels);

  Index entries() const;
  /// ‖form(M) x − b‖ / ‖b‖
  double misfit(Form form, const std::vector<Exact>& x, const std::vector<Exact>& b) const;

 private:
  struct Entry {
    Exact value;
    int level = 0;
  };

  std::vector<Exact> times_factor(bool lower, Form form, const std::vector<Exact>& x) const;

  Order order_;
  std::vector<std::map<Index, Entry>> rows_;
};

template <class T>
std::vector<Exact> exact(const std::vector<T>& values) {
  std::vector<Exact> exacts(values.size());
  std::ranges::transform(values, exacts.begin(), [](T value) { return exact(value); });
  return exacts;
}

Order natural_order(Index size);
Order shuffled_order(Index size);
/// By colour, where each row in turn takes the least colour that no neighbour has.
Order greedy_colour_order(const HostPattern& pattern);

}  // namespace resolvent::testing
