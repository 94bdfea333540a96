#include "io/ranks/deal_rows.hpp"

#include "core/internals.hpp"
#include "core/ranks/communicator.hpp"

namespace resolvent::detail {

namespace {

template <class Value>
using Hands = std::vector<std::vector<Value>>;

/// `cut(hands)` runs on the first rank. The whole is freed before its parts travel.
template <class Value, class Cut>
std::vector<Value> dealt(const RowLayout& rows, std::vector<Value>& whole, Cut cut) {
  const Communicator& ranks = ranks_of(rows.context());
  Hands<Value> hands(ranks.size());
  if (ranks.rank() == 0) cut(hands);
  whole = std::vector<Value>();
  std::vector<Value> kept = std::exchange(hands.front(), {});
  Hands<Value> received = ranks.all_to_all(std::move(hands));
  return ranks.rank() == 0 ? std::move(kept) : std::move(received.front());
}

template <Scalar T>
TripletArrays<T> dealt_arrays(TripletArrays<T>& whole, const RowLayout& rows) {
  std::vector<int> owners;
  std::vector<Index> counts(rows.context().ranks());
  owners.reserve(whole.rows.size());
  for (const LocalIndex row : whole.rows) ++counts[owners.emplace_back(rows.owner(row))];
  const auto by_owner = [&]<class Value>(std::vector<Value>& field) {
    return dealt(rows, field, [&](Hands<Value>& hands) {
      for (std::size_t rank = 0; rank < hands.size(); ++rank) hands[rank].reserve(counts[rank]);
      for (std::size_t k = 0; k < field.size(); ++k) hands[owners[k]].push_back(field[k]);
    });
  };
  return {by_owner(whole.rows), by_owner(whole.columns), by_owner(whole.values)};
}

template <Scalar T>
CsrArrays<T> dealt_arrays(CsrArrays<T>& whole, const RowLayout& rows) {
  const auto by_rows = [&]<class Value>(std::vector<Value>& field) {
    return dealt(rows, field, [&](Hands<Value>& hands) {
      const auto start = [&](int rank) { return field.begin() + whole.row_offsets[rows.first_row_of(rank)]; };
      for (int rank = 0; rank < std::ssize(hands); ++rank) hands[rank].assign(start(rank), start(rank + 1));
    });
  };
  CsrArrays<T> own{{}, by_rows(whole.columns), by_rows(whole.values)};
  own.row_offsets = dealt(rows, whole.row_offsets, [&](Hands<Index>& hands) {
    for (int rank = 0; rank < std::ssize(hands); ++rank) {
      const Index first = rows.first_row_of(rank);
      for (Index row = first, last = rows.first_row_of(rank + 1); row <= last; ++row)
        hands[rank].push_back(whole.row_offsets[row] - whole.row_offsets[first]);
    }
  });
  return own;
}

template <Scalar T>
DenseArray<T> dealt_arrays(DenseArray<T>& whole, const RowLayout& rows) {
  return {dealt(rows, whole.values, [&](Hands<T>& hands) {
    for (int rank = 0; rank < std::ssize(hands); ++rank) {
      for (auto column = whole.values.begin(); column != whole.values.end(); column += rows.rows()) {
        hands[rank].insert(hands[rank].end(), column + rows.first_row_of(rank),
                           column + rows.first_row_of(rank + 1));
      }
    }
  })};
}

}  // namespace

template <Scalar T>
Contents<T> deal_rows(Contents<T> whole, const RowLayout& rows) {
  const Communicator& ranks = ranks_of(rows.context());
  const auto on_first = [&](bool holds) { return ranks.any(ranks.rank() == 0 && holds); };
  const bool is_csr = on_first(std::holds_alternative<CsrArrays<T>>(whole));
  const bool is_dense = on_first(std::holds_alternative<DenseArray<T>>(whole));
  if (ranks.rank() > 0 && is_csr) whole = CsrArrays<T>();
  if (ranks.rank() > 0 && is_dense) whole = DenseArray<T>();
  return std::visit([&](auto& arrays) { return Contents<T>(dealt_arrays(arrays, rows)); }, whole);
}

template <Scalar T>
Contents<T> as_column(Contents<T> row) {
  if (auto* triplets = std::get_if<TripletArrays<T>>(&row)) std::swap(triplets->rows, triplets->columns);
  auto* csr = std::get_if<CsrArrays<T>>(&row);
  if (csr == nullptr) return row;
  std::vector<LocalIndex> zeros(csr->values.size());
  return TripletArrays<T>{std::move(csr->columns), std::move(zeros), std::move(csr->values)};
}

#define RV_INSTANTIATE(T)                                        \
  template Contents<T> deal_rows(Contents<T>, const RowLayout&); \
  template Contents<T> as_column(Contents<T>);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
