#include "factor/triangular/sweep_layout.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "sparse/product/long_rows.hpp"

namespace resolvent::detail {

std::optional<SweepLayout> SweepLayout::make(Backend& backend, const Pattern& triangle,
                                             const Schedule& schedule, SparseFormat format) {
  const Timed timed(backend, "factor pack pattern");
  const Index count = schedule.gangs();
  SweepLayout layout;
  layout.gangs_ = Buffer<PackedGang>(backend, count);
  const Buffer<Index> first_steps(backend, count + 1);
  const Buffer<Index> first_words(backend, count + 1);
  for_each_warp(
      backend, count,
      SizeGangs{
          triangle, schedule.view(),
          format == SparseFormat::ell ? static_cast<int>(std::min(schedule.longest_row(), long_row)) : 0,
          format == SparseFormat::automatic, layout.gangs_.data(), first_steps.data(), first_words.data()});
  exclusive_scan(backend, first_steps.data(), count);
  exclusive_scan(backend, first_words.data(), count);
  layout.values_ = read_back(backend, first_steps.data() + count) * warp_size;
  constexpr Index negligible = 1 << 20;
  if (format == SparseFormat::automatic && layout.values_ > 4 * triangle.entries + negligible)
    return std::nullopt;
  const Index words = read_back(backend, first_words.data() + count);
  if (words > UINT32_MAX) {
    throw InputError("a packed factor would need " + std::to_string(words) +
                     " indices, more than 32 bits can count; store the factors as CSR");
  }
  layout.words_ = Buffer<Word>(backend, words);
  layout.words_.zero();
  for_each_warp(backend, count,
                WriteOffsets{triangle, schedule.view().rows, layout.gangs_.data(), first_steps.data(),
                             first_words.data(), layout.words_.data()});
  return layout;
}

}  // namespace resolvent::detail
