#include "resolvent/row_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/internals.hpp"
#include "core/ranks/communicator.hpp"
#include "resolvent/error.hpp"

namespace resolvent {

struct RowLayout::Shares {
  Context context;
  std::vector<Index> starts;
};

namespace {

void require_rows(Index rows) {
  if (rows < 0) throw InputError(fmt::format("a layout cannot have {} rows", rows));
}

/// A multiple of as many block sizes as divide the rows, while shares still differ by at most an eighth.
Index unit_of_shares(Index rows, int ranks) {
  for (const Index multiple : {840, 120, 60, 12, 6}) {
    if (const Index unit = std::gcd(rows, multiple); rows / unit >= Index{8} * ranks) return unit;
  }
  return 1;
}

}  // namespace

RowLayout RowLayout::even(const Context& context, Index rows) {
  const detail::Communicator& ranks = detail::ranks_of(context);
  return ranks.together([&] {
    require_rows(rows);
    ranks.require_same("the number of rows", rows);
    const Index unit = unit_of_shares(rows, ranks.size());
    const auto [each, left_over] = std::lldiv(rows / unit, ranks.size());
    std::vector<Index> starts;
    for (Index rank = 0; rank <= ranks.size(); ++rank)
      starts.push_back(unit * (rank * each + std::min<Index>(rank, left_over)));
    return RowLayout(std::make_shared<Shares>(Shares{context, std::move(starts)}));
  });
}

RowLayout RowLayout::from_local_rows(const Context& context, Index local_rows) {
  const detail::Communicator& ranks = detail::ranks_of(context);
  return ranks.together([&] {
    require_rows(local_rows);
    std::vector<Index> starts = ranks.all_gather(local_rows);
    starts.push_back(0);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Index{0});
    return RowLayout(std::make_shared<Shares>(Shares{context, std::move(starts)}));
  });
}

RowLayout::RowLayout(const RowLayout& other) noexcept = default;
RowLayout& RowLayout::operator=(const RowLayout& other) noexcept = default;
RowLayout::~RowLayout() = default;

const Context& RowLayout::context() const { return shares_->context; }

Index RowLayout::first_row_of(int rank) const {
  if (rank < 0 || rank >= std::ssize(shares_->starts))
    throw InputError(fmt::format("there is no rank {}: the context has {}", rank, context().ranks()));
  return shares_->starts[rank];
}

int RowLayout::owner(Index row) const {
  const std::vector<Index>& starts = shares_->starts;
  if (row < 0 || row >= starts.back())
    throw InputError(fmt::format("there is no row {}: the layout has {}", row, starts.back()));
  return static_cast<int>(std::ranges::upper_bound(starts, row) - starts.begin()) - 1;
}

bool operator==(const RowLayout& a, const RowLayout& b) {
  return a.shares_ == b.shares_ || (a.context() == b.context() && a.shares_->starts == b.shares_->starts);
}

}  // namespace resolvent
