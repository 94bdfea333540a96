#include "sparse/split/listed_indices.hpp"

#include <algorithm>

#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail {

namespace {

struct ListedIndex {
  Index index;  ///< As its owner numbers it.
  Index place;
};

/// Sends each index to its owner. This rank's places count from `first_place`.
std::vector<ListedIndex> sent_to_owners(const char* operation, const char* what, const RowLayout& owners,
                                        const IndexList& list, Index first_place) {
  const Context& context = owners.context();
  require_listed_within(operation, what, context.local(), list, owners.rows());
  std::vector<std::vector<ListedIndex>> lists(context.ranks());
  const auto given = list.array().host_read();
  for (Index place = first_place; const Index index : given) {
    const int owner = owners.owner(index);
    lists[owner].push_back({index - owners.first_row_of(owner), place++});
  }
  std::vector<ListedIndex> own;
  for (const auto& arrived : ranks_of(context).all_to_all(std::move(lists)))
    own.insert(own.end(), arrived.begin(), arrived.end());
  return own;
}

}  // namespace

std::vector<Index> own_listed(const char* operation, const char* what, const RowLayout& owners,
                              const IndexList& list) {
  std::vector<Index> own;
  for (const ListedIndex& listed : sent_to_owners(operation, what, owners, list, 0))
    own.push_back(listed.index);
  std::ranges::sort(own);
  own.erase(std::unique(own.begin(), own.end()), own.end());
  return own;
}

ListedPlaces::ListedPlaces(const char* operation, const char* what, const RowLayout& owners,
                           const IndexList& list)
    : layout_(RowLayout::from_local_rows(owners.context(), list.size())),
      own_(owners.local_rows(), unlisted) {
  for (const auto [index, place] : sent_to_owners(operation, what, owners, list, layout_.first_row())) {
    if (own_[index] != unlisted) refuse_repeat(operation, what, owners.first_row() + index);
    own_[index] = place;
  }
}

/// The answers arrive in the order of the plan's inbox.
std::vector<Index> ListedPlaces::of(const Ghosts& ghosts) const {
  const HaloPlan plan(ghosts);
  std::vector<std::vector<Index>> answers(plan.ranks().size());
  for (const Leg& leg : plan.route().sends) {
    for (Index item = leg.first; item < leg.first + leg.count; ++item)
      answers[leg.peer].push_back(own_[plan.sent()[item]]);
  }
  std::vector<Index> places = own_;
  places.resize(ghosts.own() + ghosts.count());
  for (Index item = 0; const auto& arrived : plan.ranks().all_to_all(std::move(answers))) {
    for (const Index place : arrived) places[std::ssize(own_) + plan.place_of(item++)] = place;
  }
  return places;
}

}  // namespace resolvent::detail
