#pragma once

// The packed form of a triangle: each gang's values lie in steps of warp_size, padded as in
// sparse/product/slice.hpp.

#include <optional>

#include "factor/triangular/schedule.hpp"
#include "resolvent/sparse_format.hpp"
#include "sparse/product/slice.hpp"

namespace resolvent::detail {

/// A lane's column is its row + a word. Where the rows share their offsets, a step has a word for each of a
/// row's lanes; elsewhere, for each lane of the warp.
struct alignas(16) PackedGang {
  Gang gang;
  std::uint32_t first_step = 0;
  std::uint32_t first_word = 0;
  int steps = 0;
  int words_per_step = warp_size;

  RV_KERNEL Index first_value(int lane) const { return Index{first_step} * warp_size + lane; }
  RV_KERNEL const Word* words(const Word* all, int lane) const {
    return all + first_word + (lane & (words_per_step - 1));
  }
};

class SweepLayout {
 public:
  /// Empty if the format is automatic, and the levels are so small that it would be mostly padding.
  static std::optional<SweepLayout> make(Backend& backend, const Pattern& triangle, const Schedule& schedule,
                                         SparseFormat format);

  const PackedGang* gangs() const { return gangs_.data(); }
  const Word* words() const { return words_.data(); }
  Index values() const { return values_; }
  Index bytes() const { return gangs_.bytes() + words_.bytes(); }

 private:
  Buffer<PackedGang> gangs_;
  Buffer<Word> words_;
  Index values_ = 0;
};

/// What is left of a lane's row.
struct RowCursor {
  const LocalIndex* columns = nullptr;
  int left = 0;
  LocalIndex row = 0;

  RV_KERNEL Word offset(int entry = 0) const { return columns[entry] - row; }
};

template <class Warp>
RV_KERNEL auto cursors_of(Warp warp, const Pattern& triangle, const Gang& gang, const LocalIndex* rows) {
  auto cursors = warp.template per_lane<RowCursor>();
  warp.each([&](int lane) {
    const LocalIndex row = gang.row(rows, lane);
    cursors[lane] = {triangle.columns + triangle.begin(row), static_cast<int>(triangle.length(row)), row};
  });
  return cursors;
}

/// Merges the rows' offsets into one list, by always following the row with the most left. So rows that only
/// lack some of another's offsets add none. Returns the length of the list, or stops just past the limit.
template <class Warp, class Cursors, class Visit>
RV_KERNEL int merge_offsets(Warp warp, Cursors rows, Index limit, Visit visit) {
  auto offsets = warp.template per_lane<Word>();
  for (int count = 0;; ++count) {
    const int most = warp.max([&](int lane) { return rows[lane].left; });
    if (most == 0 || count + most > limit) return count + most;
    warp.each([&](int lane) { offsets[lane] = rows[lane].left > 0 ? rows[lane].offset() : 0; });
    const Word next =
        warp.broadcast(offsets, first_lane(warp.ballot([&](int lane) { return rows[lane].left == most; })));
    visit(count, next);
    warp.each([&](int lane) {
      if (offsets[lane] == next) rows[lane] = {rows[lane].columns + 1, rows[lane].left - 1, rows[lane].row};
    });
  }
}

struct SizeGangs {
  static constexpr int occupancy = 4;
  Pattern triangle;
  ScheduleView schedule;
  int least_steps;
  bool shares_offsets;
  PackedGang* packed;
  Index* step_counts;
  Index* word_counts;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    PackedGang own{schedule.gangs[index]};
    const int lanes = own.gang.lanes();
    const auto rows = cursors_of(warp, triangle, own.gang, schedule.rows);
    own.steps =
        std::max<int>(least_steps, ceil_div(warp.max([&](int lane) { return rows[lane].left; }), lanes));
    // Half as many steps again cost about what the words saved would.
    const Index limit = Index{own.steps + own.steps / 2} * lanes;
    if (shares_offsets && lanes < warp_size) {
      if (const int offsets = merge_offsets(warp, rows, limit, [](int, Word) {}); offsets <= limit) {
        own.steps = static_cast<int>(ceil_div(offsets, lanes));
        own.words_per_step = lanes;
      }
    }
    warp.each([&](int lane) {
      if (lane != 0) return;
      packed[index] = own;
      step_counts[index] = own.steps;
      word_counts[index] = Index{own.steps} * own.words_per_step;
    });
  }
};

struct WriteOffsets {
  static constexpr int occupancy = 4;
  Pattern triangle;
  const LocalIndex* schedule_rows;
  PackedGang* packed;
  const Index* first_steps;
  const Index* first_words;
  Word* words;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const PackedGang own = packed[index];
    const auto rows = cursors_of(warp, triangle, own.gang, schedule_rows);
    Word* own_words = words + first_words[index];
    warp.sync();
    warp.each([&](int lane) {
      if (lane == 0) packed[index].first_step = static_cast<std::uint32_t>(first_steps[index]);
      if (lane == 0) packed[index].first_word = static_cast<std::uint32_t>(first_words[index]);
      if (own.words_per_step < warp_size) return;
      for (int entry = own.gang.part(lane); entry < rows[lane].left; entry += own.gang.lanes()) {
        own_words[Index{entry >> own.gang.shift} * warp_size + lane] = rows[lane].offset(entry);
      }
    });
    if (own.words_per_step == warp_size) return;
    merge_offsets(warp, rows, INT32_MAX, [&](int position, Word offset) {
      warp.each([&](int lane) {
        if (lane == 0) own_words[position] = offset;
      });
    });
  }
};

}  // namespace resolvent::detail
