#include "core/ranks/global_sums.hpp"

#include <utility>

namespace resolvent::detail {

GlobalSums::GlobalSums(Backend& backend, const Communicator& ranks, Index bytes)
    : backend_(backend),
      ranks_(ranks),
      capacity_(ceil_div(bytes, sizeof(double))),
      adder_(ranks.is_alone() ? nullptr : ranks.transport().make_adder(capacity_)) {}

bool GlobalSums::holds(const void* sums) const {
  return std::less_equal<const void*>()(adder_->totals(), sums) &&
         std::less<const void*>()(sums, adder_->totals() + capacity_);
}

const double* GlobalSums::add_teams(Partials<double> own, int columns, int width) const {
  const Index count = Index{columns} * width;
  for_each_warp(backend_, count, AddTeams{own, width, adder_->terms() + filled_});
  return adder_->totals() + std::exchange(filled_, filled_ + count);
}

void GlobalSums::send() const {
  if (filled_ == 0) return;
  const Index count = std::exchange(filled_, 0);
  const Timed timed(backend_, "global sums", {.bytes = static_cast<double>(count * Index{sizeof(double)})});
  ranks_.commit_to_stream();
  adder_->add(count);
  ++ranks_.reductions;
}

}  // namespace resolvent::detail
