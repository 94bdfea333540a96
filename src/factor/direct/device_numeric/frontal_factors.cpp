#include "factor/direct/device_numeric/frontal_factors.hpp"

#include <utility>

#include "factor/direct/device_numeric/assembly_kernels.hpp"
#include "factor/direct/device_numeric/failed_column_kernels.hpp"
#include "factor/direct/device_numeric/frontal_sweeps.hpp"
#include "factor/direct/device_numeric/update_kernel.hpp"
#include "factor/direct/pivot_refusals.hpp"
#include "factor/direct/readings.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

namespace {

/// So many multiplications hide a wait for the device.
constexpr double worth_a_look = 1e10;

template <class Kernel>
void launch_tiles(Backend& backend, const char* name, Index teams, int columns, const Kernel& kernel) {
  if (teams == 0) return;
  const Timed timed(backend, name);
  launch_teams(backend, {static_cast<int>(teams), columns}, kernel);
}

}  // namespace

template <class S>
FrontalFactors<S>::FrontalFactors(Backend& backend, AssemblyTree tree, host::Symmetry symmetry)
    : backend_(backend),
      tree_(std::move(tree)),
      plan_(backend, tree_.fronts, symmetry),
      states_(backend, std::ssize(tree_.fronts)),
      progress_on_device_(backend, states_.size()),
      origins_(backend, (symmetry == host::Symmetry::none ? 2 : 1) * size()),
      progress_(states_.size()) {
  all_.shapes = plan_.fronts_on_device();
  all_.states = states_.data();
  all_.symmetry = symmetry;
  for (const DeviceFront<S>& front : plan_.fronts()) eliminated_.push_back(front.pivots);
  reserve_summed(size());
}

template <class S>
void FrontalFactors<S>::reserve_summed(Index places) {
  if (places <= pivots_.size()) return;
  const Index room = all_.is_definite() ? places : places + places / 4;
  Buffer<InversePivot<S>> pivots(backend_, room);
  Buffer<SummedLine> lines(backend_, room * all_.sides());
  pivots.zero();  // No kernel writes the padding, which is copied with the rest.
  if (summed_ > 0) {
    backend_.copy(pivots.data(), pivots_.data(), {summed_ * Index{sizeof(InversePivot<S>)}},
                  Direction::on_device);
    backend_.copy(lines.data(), lines_.data(), {summed_ * all_.sides() * Index{sizeof(SummedLine)}},
                  Direction::on_device);
  }
  pivots_ = std::move(pivots);
  lines_ = std::move(lines);
  all_.pivots = pivots_.data();
  all_.lines = lines_.data();
}

template <class S>
FrontalFactors<S>::~FrontalFactors() = default;

template <class S>
bool FrontalFactors<S>::prepare_sweeps() {
  const Timed timed(backend_, "sweep schedule");
  if (!schedule_) schedule_ = std::make_unique<SweepSchedule<S>>(backend_, *this);
  return schedule_->follow_factors();
}

template <class S>
std::unique_ptr<PanelSweeps<S>> FrontalFactors<S>::make_sweeps(bool transposed, int columns) const {
  return schedule_->make_sweeps(transposed, columns);
}

template <class S>
void FrontalFactors<S>::eliminate(const ScaledGraph<Wide<S>>& matrix, host::PivotBounds bounds, double sign,
                                  const FactorWatch& watch) {
  all_.symmetry = matrix.symmetry;
  all_.bounds = bounds;
  all_.sign = sign;
  for_each(backend_, size(),
           ListLabelOrigins{tree_.order.data(), matrix.origins, matrix.row_scales, matrix.column_scales,
                            origins_.data(), origins_.data() + first_of_columns()});
  eliminate_levels(matrix, [&](double share) { watch.report(FactorPhase::numeric, share); });
}

/// Definite fronts delay nothing, so the host runs ahead, and looks only after much work.
template <class S>
void FrontalFactors<S>::eliminate_levels(const ScaledGraph<Wide<S>>& matrix, const OnProgress& on_progress) {
  double total = 0;
  Index allowed_swelling = 0;
  for (const FrontLevel<S>& level : plan_.levels()) {
    total += level.multiplications;
    allowed_swelling += level.forecast_values / 8;
  }
  double done = 0;
  double seen = 0;
  auto end_of_unseen = static_cast<LocalIndex>(progress_.size());
  summed_ = 0;
  for (FrontLevel<S>& level : plan_.levels()) {
    plan_.take_delays(level, eliminated_);
    allowed_swelling -= level.values - level.forecast_values;
    if (allowed_swelling < 0 && matrix.lacks_matching) throw FactorsHaveSwollen();
    plan_.place(level, summed_);
    reserve_summed(summed_ + level.summed);
    summed_ += level.summed;
    factor_level(level, matrix,
                 [&](double share) { on_progress((done + share * level.multiplications) / total); });
    done += level.multiplications;
    if (all_.is_definite() && (level.first == 0 || done - seen >= worth_a_look)) {
      read_progress(level.first, std::exchange(end_of_unseen, level.first));
      seen = done;
    }
    on_progress(done / total);
  }
}

template <class S>
void FrontalFactors<S>::factor_level(const FrontLevel<S>& level, const ScaledGraph<Wide<S>>& matrix,
                                     const OnProgress& on_progress) {
  const FrontSources<S> sources{all_,
                                matrix.graph,
                                matrix.values,
                                matrix.mirror_values,
                                tree_.order.data(),
                                tree_.steps.data(),
                                tree_.borders.data(),
                                tree_.places_in_parent.data()};
  for (const FrontBatch& batch : level.batches) {
    launch_tiles(backend_, "small fronts", batch.small.size, 1,
                 FactorSmallFronts<S>{sources, batch.small.data});
    const Index columns = batch.stretches.size * front_tile_rows<S>;
    launch_tiles(backend_, "front assembly", columns / warps_in_team, 1,
                 ForEachWarp<AssembleFronts<S>>{columns, {sources, batch.stretches.data}});
  }
  window_ = blocks_in_window_ = 0;
  fronts_in_window_ = 0;
  try_blocks(level, level.large, on_progress);
  if (all_.is_definite()) return close_window(level);

  finish_level(level, [&] { on_progress(1); });
}

/// Takes as many steps as the lists' candidates need if none fails.
template <class S>
void FrontalFactors<S>::try_blocks(const FrontLevel<S>& level, const TileLists& lists,
                                   const OnProgress& on_progress) {
  for (LocalIndex tried = 0; tried < lists.most_columns(); tried += pivot_block<S>) {
    if (blocks_in_window_ == level.blocks_in_window) {
      if (level.multiplications >= worth_a_look) backend_.wait();
      close_window(level);
      on_progress(static_cast<double>(tried) / lists.most_columns());
    }
    const Index fronts = lists.fronts_beyond(tried);
    fronts_in_window_ = std::max(fronts_in_window_, &lists == &level.large ? fronts : level.large.fronts());
    const TileRange stretches = lists.stretches(fronts);
    const BlockStep<S> by_front{all_, lists.whole(fronts).data, window_};
    const BlockStep<S> by_stretch{all_, stretches.data, window_};
    if (!all_.is_definite() || blocks_in_window_ > 0) {
      launch_tiles(backend_, "block update", stretches.size, all_.sides(),
                   UpdateFronts<S>{all_, stretches.data, window_, Updated::next_block});
    }
    ++blocks_in_window_;
    launch_tiles(backend_, "block pivots", fronts, 1, FactorDiagonalBlock<S>{by_front});
    launch_tiles(backend_, "block solve", stretches.size, 1, SolveBelowBlock<S>{by_stretch});
    if (all_.is_definite()) continue;
    launch_tiles(backend_, "block acceptance", stretches.size, 1, KeepAcceptedColumns<S>{by_stretch});
    launch_tiles(backend_, "block failures", fronts, 1, SetFailedColumnsAside<S>{by_front});
  }
}

template <class S>
void FrontalFactors<S>::close_window(const FrontLevel<S>& level) {
  const TileRange rectangles = level.large.rectangles(std::exchange(fronts_in_window_, 0));
  launch_tiles(backend_, "front update", rectangles.size, all_.sides(),
               UpdateFronts<S>{all_, rectangles.data, window_++, Updated::rest});
  blocks_in_window_ = 0;
}

/// Lists the level's large fronts that have candidates, or else columns that have failed. Returns how
/// many columns those are.
template <class S>
Index FrontalFactors<S>::list_unfinished(const FrontLevel<S>& level, bool with_failed_columns) {
  std::vector<TileLists::Entry> entries;
  Index all_columns = 0;
  for (LocalIndex number = level.first; number < level.end; ++number) {
    const DeviceFront<S>& front = plan_.fronts()[number];
    const LocalIndex columns =
        with_failed_columns ? front.summed - eliminated_[number] : progress_[number].candidates;
    if (columns == 0 || front.size <= largest_small_front<S>) continue;
    all_columns += columns;

    entries.push_back({number, front.size, columns,
                       with_failed_columns ? front.size - start_of_chunk<S>(front.summed) : 0});
  }
  unfinished_.assign(backend_, entries, front_tile_rows<S>);
  return all_columns;
}

/// Blocks take all the pivots that they can, since they use the whole device. Many failed columns are paired
/// for them, while that helps. It ends when a search of all the fully summed rows finds no more.
template <class S>
void FrontalFactors<S>::finish_level(const FrontLevel<S>& level, const std::function<void()>& on_round) {
  Index worth_pairing_below = std::numeric_limits<Index>::max();
  read_progress(level.first, level.end);
  do {
    for (; list_unfinished(level, false) > 0; read_progress(level.first, level.end)) {
      on_round();
      try_blocks(level, unfinished_, [&](double /*share*/) { on_round(); });
    }
    close_window(level);
    const Index failed = list_unfinished(level, true);
    if (failed == 0) return;
    const Index fronts = unfinished_.fronts();
    const BlockStep<S> by_front{all_, unfinished_.whole(fronts).data, window_};
    if (unfinished_.most_columns() > 2 * pivot_block<S> && failed < worth_pairing_below) {
      worth_pairing_below = failed - failed / 8;
      launch_tiles(backend_, "failed columns", fronts, 1, PairFailedColumns<S>{by_front});
    } else {
      const TileRange rectangles = unfinished_.rectangles(fronts);
      launch_tiles(backend_, "failed columns", fronts, 1, EliminateFailedColumns<S>{by_front});
      launch_tiles(backend_, "front update", rectangles.size, all_.sides(),
                   UpdateFronts<S>{all_, rectangles.data, window_++, Updated::border});
    }
    read_progress(level.first, level.end);
  } while (std::any_of(progress_.begin() + level.first, progress_.begin() + level.end,
                       [](const FrontProgress& front) { return front.candidates > 0; }));
}

/// Of several failures, the deepest is the cause of the others.
template <class S>
void FrontalFactors<S>::read_progress(LocalIndex first, LocalIndex end) {
  for_each(backend_, end - first, ListProgress{states_.data() + first, progress_on_device_.data()});
  backend_.copy(progress_.data() + first, progress_on_device_.data(),
                {(end - first) * Index{sizeof(FrontProgress)}}, Direction::to_host);
  const std::span seen(progress_.begin() + first, progress_.begin() + end);
  if (std::ranges::any_of(seen, &FrontProgress::has_grown)) throw host::EntriesHaveGrown();
  for (LocalIndex front = end - 1; front >= first; --front) {
    if (progress_[front].failure != PivotFailure::none) refuse(front);
    eliminated_[front] = progress_[front].eliminated;
  }
}

template <class S>
void FrontalFactors<S>::refuse(LocalIndex front) const {
  const LocalIndex label = downloaded(backend_, &states_.data()[front].failed_label, 1).front();
  host::refuse_pivot(all_.symmetry, progress_[front].failure,
                     downloaded(backend_, tree_.order.data() + label, 1).front());
}

template <class S>
FactorSummary FrontalFactors<S>::summary() const {
  FactorSummary summary;
  for (std::size_t front = 0; front < eliminated_.size(); ++front)
    host::count_panel<S>(eliminated_[front], plan_.fronts()[front].size, all_.sides() == 2, summary);
  if (host::is_hermitian(all_.symmetry)) {
    const Index negative = reduce(backend_, summed_, CountNegativePivots<S>{pivots_.data()});
    summary.inertia = {size() - negative, negative};
  }
  return summary;
}

template <class S>
std::unique_ptr<NumericFactors<S>> make_factors_by_levels(Backend& backend, AssemblyTree tree,
                                                          host::Symmetry symmetry) {
  return std::make_unique<FrontalFactors<S>>(backend, std::move(tree), symmetry);
}

#define RV_INSTANTIATE(S)           \
  template class FrontalFactors<S>; \
  template std::unique_ptr<NumericFactors<S>> make_factors_by_levels(Backend&, AssemblyTree, host::Symmetry);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
