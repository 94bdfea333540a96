#include "factor/sweep_layout.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"

namespace resolvent::detail {

SweepLayout::SweepLayout(Backend& backend, const Pattern& triangle, const Schedule& schedule,
                         SparseFormat format)
    : gangs_(backend, schedule.gangs()) {
  const Timed timed(backend, "factor pack pattern");
  const Index count = schedule.gangs();
  const Buffer<Index> first_steps(backend, count + 1);
  const Buffer<Index> first_words(backend, count + 1);
  for_each_warp(
      backend, count,
      SizeGangs{triangle, schedule.view(),
                format == SparseFormat::ell ? static_cast<int>(schedule.longest_row()) : 0,
                format == SparseFormat::automatic, gangs_.data(), first_steps.data(), first_words.data()});
  exclusive_scan(backend, first_steps.data(), count);
  exclusive_scan(backend, first_words.data(), count);
  values_ = read_back(backend, first_steps.data() + count) * warp_size;
  const Index words = read_back(backend, first_words.data() + count);
  if (words > UINT32_MAX) {
    throw InputError("a packed factor would need " + std::to_string(words) +
                     " indices, more than 32 bits can count; store the factors as CSR");
  }
  words_ = Buffer<Word>(backend, words);
  words_.zero();
  for_each_warp(backend, count,
                WriteOffsets{triangle, schedule.view().rows, gangs_.data(), first_steps.data(),
                             first_words.data(), words_.data()});
}

}  // namespace resolvent::detail
