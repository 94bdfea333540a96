#include "batch/pattern.hpp"

#include "batch/attempts.hpp"
#include "ordering/graph.hpp"

namespace resolvent::detail::batch {

namespace {

bool comes_before(const Entry& a, const Entry& b) {
  return a.row != b.row ? a.row < b.row : a.column < b.column;
}

std::vector<Entry> sorted_entries(host::PatternView pattern, bool transposes) {
  std::vector<Entry> entries;
  host::for_each_entry(pattern, [&](int row, int column, Index source) {
    entries.push_back({transposes ? column : row, transposes ? row : column, static_cast<int>(source)});
  });
  std::stable_sort(entries.begin(), entries.end(), comes_before);
  return entries;
}

}  // namespace

Schedule::Schedule(Backend& backend, const std::vector<Entry>& entries, PivotOrder order, Fill fill)
    : order_(std::move(order)) {
  const HostSchedule made = schedule_of(entries, order_, fill);
  levels_ = uploaded(backend, made.levels);
  steps_ = uploaded(backend, made.steps);
  sums_ = uploaded(backend, made.sums);
  places_ = uploaded(backend, made.places);
  diagonals_ = uploaded(backend, made.diagonals);
  terms_ = uploaded(backend, made.terms);
  columns_ = uploaded(backend, made.columns);
}

ScheduleView Schedule::view() const {
  return {.level_count = static_cast<int>(levels_.size()) - 1,
          .levels = levels_.data(),
          .steps = steps_.data(),
          .sums = sums_.data(),
          .places = places_.data(),
          .diagonals = diagonals_.data(),
          .terms = terms_.data(),
          .columns = columns_.data()};
}

OrientedPattern::OrientedPattern(Backend& backend, host::PatternView pattern, bool transposes)
    : backend_(backend),
      rows_(static_cast<int>(pattern.rows())),
      stride_(backend.is_accelerator() ? warp_size : 1),
      entries_(sorted_entries(pattern, transposes)) {
  std::vector<int> lengths(rows_);
  for (const Entry& entry : entries_) ++lengths[entry.row];
  has_diagonal_ =
      std::ranges::count_if(entries_, [](const Entry& own) { return own.row == own.column; }) == rows_;

  std::vector<RowRange> ranges;
  int places = 0;
  for (int first = 0; first < rows_; first += stride_) {
    int longest = 0;
    for (int row = first; row < std::min(first + stride_, rows_); ++row) {
      ranges.push_back({places + row - first, places + row - first});
      longest = std::max(longest, lengths[row]);
    }
    places += longest * stride_;
  }
  std::vector<int> columns(places);
  std::vector<int> sources(places);
  std::vector<int> mirrors(places, no_source);
  for (const Entry& entry : entries_) {
    const int place = std::exchange(ranges[entry.row].last, ranges[entry.row].last + stride_);
    entry_places_.push_back(place);
    columns[place] = entry.column;
    sources[place] = entry.source;
    const Entry wanted{entry.column, entry.row, 0};
    const auto mirror = std::lower_bound(entries_.begin(), entries_.end(), wanted, comes_before);
    if (mirror != entries_.end() && !comes_before(wanted, *mirror)) mirrors[place] = mirror->source;
  }
  ranges_ = uploaded(backend, ranges);
  columns_ = uploaded(backend, columns);
  sources_ = uploaded(backend, sources);
  mirrors_ = uploaded(backend, mirrors);
}

RowsView OrientedPattern::rows() const {
  return {stride_, ranges_.data(), columns_.data(), sources_.data(), mirrors_.data()};
}

bool OrientedPattern::suits_ilu() const {
  std::vector<int> degrees(rows_);
  for (const Entry& entry : entries_) {
    ++degrees[entry.row];
    ++degrees[entry.column];
  }
  // An entry has a term for each neighbour that its row and its column share.
  double terms = 0;
  for (const Entry& entry : entries_) terms += std::min(degrees[entry.row], degrees[entry.column]);
  return terms <= most_terms;
}

const Elimination& OrientedPattern::elimination() {
  constexpr double terms_in_the_time_of_a_level = 300;
  if (!elimination_)
    elimination_ =
        cheapest_elimination(entries_, rows_, backend_.is_accelerator() ? terms_in_the_time_of_a_level : 0);
  return *elimination_;
}

const Schedule& OrientedPattern::complete() {
  if (!complete_) complete_.emplace(backend_, entries_, elimination().order, Fill::complete);
  return *complete_;
}

const Schedule& OrientedPattern::incomplete() {
  if (!incomplete_) {
    std::vector<Entry> placed = entries_;
    for (std::size_t k = 0; k < placed.size(); ++k) placed[k].source = entry_places_[k];
    incomplete_.emplace(backend_, placed, colour_order(entries_, rows_), Fill::none);
  }
  return *incomplete_;
}

const Schedule* OrientedPattern::with_pivots(PivotOrder order) {
  if (!pivoted_ || pivoted_->order() != order) {
    if (elimination_by(entries_, order).terms > most_terms) return nullptr;
    pivoted_.emplace(backend_, entries_, std::move(order), Fill::complete);
  }
  return &*pivoted_;
}

BatchPattern::BatchPattern(Backend& backend, host::Pattern given)
    : backend_(backend), distinct_(std::move(given)) {
  const std::vector<Entry> entries = sorted_entries(distinct_.view(), false);
  host::Pattern merged{std::vector<Index>(distinct_.offsets.size()), {}};
  std::vector<int> offsets;
  std::vector<int> sources;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    sources.push_back(entries[k].source);
    if (k > 0 && !comes_before(entries[k - 1], entries[k])) continue;
    offsets.push_back(static_cast<int>(k));
    merged.columns.push_back(entries[k].column);
    ++merged.offsets[entries[k].row + 1];
  }
  if (offsets.size() == entries.size()) return;
  offsets.push_back(static_cast<int>(entries.size()));
  std::partial_sum(merged.offsets.begin(), merged.offsets.end(), merged.offsets.begin());
  distinct_ = std::move(merged);
  repeat_offsets_ = uploaded(backend, offsets);
  repeat_sources_ = uploaded(backend, sources);
}

OrientedPattern& BatchPattern::oriented(bool transposes) {
  std::optional<OrientedPattern>& own = oriented_[transposes ? 1 : 0];
  if (!own) own.emplace(backend_, distinct_.view(), transposes);
  return *own;
}

}  // namespace resolvent::detail::batch
