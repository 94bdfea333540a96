#include "vector/remote_values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/internals.hpp"
#include "core/ranks/communicator.hpp"
#include "core/scalar.hpp"

namespace resolvent::detail {

namespace {

/// Sends items[k] to the owner of indices[k], and returns the list from each rank.
template <class Item>
std::vector<std::vector<Item>> sent_to_owners(const RowLayout& layout, std::span<const Index> indices,
                                              std::span<const Item> items) {
  std::vector<std::vector<Item>> lists(layout.context().ranks());
  for (std::size_t k = 0; k < indices.size(); ++k) lists[layout.owner(indices[k])].push_back(items[k]);
  return ranks_of(layout.context()).all_to_all(std::move(lists));
}

template <class Item>
std::vector<Item> concatenated(const std::vector<std::vector<Item>>& lists) {
  std::vector<Item> all;
  for (const std::vector<Item>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

IndexList own_indices(const RowLayout& layout, std::vector<Index> indices) {
  for (Index& index : indices) index -= layout.first_row();
  return {layout.context().local(), indices};
}

}  // namespace

template <class T>
std::vector<T> get_from_owners(const Vector<T>& x, std::span<const Index> indices) {
  const RowLayout layout = x.row_layout();
  const std::vector<std::vector<Index>> asked = sent_to_owners(layout, indices, indices);
  const std::vector<T> found = x.local().get_values(own_indices(layout, concatenated(asked)));
  std::vector<std::vector<T>> answers;
  for (auto next = found.begin(); const std::vector<Index>& list : asked) {
    answers.emplace_back(next, next + std::ssize(list));
    next += std::ssize(list);
  }
  answers = ranks_of(x.context()).all_to_all(std::move(answers));

  std::vector<T> values;
  values.reserve(indices.size());
  std::vector<Index> taken(answers.size());
  for (const Index index : indices) {
    const int owner = layout.owner(index);
    values.push_back(answers[owner][taken[owner]++]);
  }
  return values;
}

template <class T>
void set_at_owners(Vector<T>& x, std::span<const Index> indices, std::span<const T> values) {
  const RowLayout layout = x.row_layout();
  const std::vector<Index> places = concatenated(sent_to_owners(layout, indices, indices));
  std::vector<Index> sorted = places;
  std::ranges::sort(sorted);
  if (const auto repeat = std::ranges::adjacent_find(sorted); repeat != sorted.end())
    throw InputError(fmt::format("vector set_values: the index {} is listed by several ranks", *repeat));
  x.local().set_values(own_indices(layout, places), concatenated(sent_to_owners(layout, indices, values)));
}

#define RV_INSTANTIATE(T)                                                            \
  template std::vector<T> get_from_owners(const Vector<T>&, std::span<const Index>); \
  template void set_at_owners(Vector<T>&, std::span<const Index>, std::span<const T>);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
