// The numeric step of the multifrontal method, on the CPU's threads.

#include "factor/direct/host/front.hpp"
#include "factor/direct/host/memory_limit.hpp"
#include "factor/direct/host/stages.hpp"
#include "factor/direct/host/subtrees.hpp"
#include "factor/direct/numeric_factors.hpp"
#include "factor/direct/readings.hpp"
#include "ordering/on_host.hpp"

namespace resolvent::detail {
namespace host {
namespace {

/// What the fronts of one list need, in scalars, if no pivot is delayed.
struct Footprint {
  Index factors = 0;
  Index indices = 0;
  Index front = 0;
  Index stack = 0;
};

/// The memory in which one list of fronts is eliminated.
template <class S>
struct ListWorkspace {
  Arena<S> stack;  ///< Of contributions.
  Arena<S> front;
  PanelWorkspace<S> panel;
  Footprint need;
  std::vector<LocalIndex> rows;  ///< Of the front.
  std::vector<LocalIndex> columns;
  std::vector<LocalIndex> places;        ///< In the front, of a child's contribution.
  std::vector<LocalIndex> run_ends;      ///< Of the consecutive places that each of those is among.
  Arena<LocalIndex> places_of_steps;     ///< In the front. Those of other steps are left over.
  std::vector<LocalIndex> delayed_rows;  ///< Of one contribution after another.
  std::vector<LocalIndex> delayed_columns;
};

/// What a front leaves for its parent. Its first rows and columns are the delayed ones.
template <class S>
struct Contribution {
  const ListWorkspace<S>* owner = nullptr;
  Index start = 0;  ///< On the owner's stack.
  Index first_delayed = 0;
  LocalIndex delayed = 0;
};

/// Columns start on cache lines, and an odd number of them apart, so that a row is spread over the cache's
/// sets.
template <class S>
Index stride_of_front(Index size) {
  return (ceil_div(size + column_padding<S>, column_padding<S>) | 1) * column_padding<S>;
}

/// A contribution is packed by columns, and a symmetric one has only its lower triangle.
Index start_of_column(Index column, Index size, Symmetry symmetry) {
  return column * size - (symmetry == Symmetry::none ? 0 : column * (column - 1) / 2);
}

template <class S>
void add_run(S* __restrict target, const S* __restrict source, Index size) {
  for (Index i = 0; i < size; ++i) target[i] += source[i];
}

template <class S>
void add_scattered(S* __restrict target, const LocalIndex* places, const S* source, Index size) {
#pragma GCC unroll 4
  for (Index i = 0; i < size; ++i) target[places[i]] += source[i];
}

template <class S>
Footprint footprint_of(const AssemblyTree& tree, const std::vector<LocalIndex>& fronts, Symmetry symmetry) {
  Footprint need;
  std::vector<std::pair<LocalIndex, Index>> stack;  // Each contribution's parent and end.
  for (const LocalIndex front : fronts) {
    const FrontShape& shape = tree.fronts[front];
    for (Index first = 0; first < shape.pivots; first += panel_width) {
      need.indices += shape.size() - first;
      need.factors += (shape.size() - first) * std::min<Index>(panel_width, shape.pivots - first) *
                      (symmetry == Symmetry::none ? 2 : 1);
    }
    need.front = std::max(need.front, stride_of_front<S>(shape.size()) * shape.size());
    while (!stack.empty() && stack.back().first == front) stack.pop_back();
    const Index start = stack.empty() ? 0 : stack.back().second;
    stack.emplace_back(shape.parent, start + start_of_column(shape.border, shape.border, symmetry));
    need.stack = std::max(need.stack, stack.back().second);
  }
  return need;
}

/// What all the threads share.
template <class S>
struct FrontalProblem {
  const AssemblyTree& tree;
  const ByFront<LocalIndex>& children;
  const ScaledGraph<Wide<S>>& matrix;
  PatternView graph;       ///< Of the entries that are factored.
  const Index* positions;  ///< Of those in the matrix, or null if they are all.
  double sign;
  PivotBounds bounds;
  std::vector<Contribution<S>>& contributions;
  NumericProgress progress;
};

/// Assembles and eliminates a list of fronts. What it leaves for another list stays on its stack.
template <class S>
class FrontWorker {
 public:
  FrontWorker(FrontalProblem<S>& problem, Threads threads, ListWorkspace<S>& own, PanelStore<S>& store)
      : problem_(problem), threads_(threads), own_(own), store_(store) {}

  void factor(const std::vector<LocalIndex>& fronts) {
    const Footprint& need = own_.need;
    // Memory that is never touched costs nothing, and growing would take a copy.
    const auto with_delays = [&](Index size) {
      return symmetry_ == Symmetry::definite ? size : size + size / 4;
    };
    store_.values.resize(0);
    store_.values.room_for(with_delays(need.factors) + 2 * static_cast<Index>(std::sqrt(need.front)));
    for (auto* steps : {&store_.lower_steps, &store_.upper_steps}) steps->clear();
    store_.lower_steps.reserve(with_delays(need.indices));
    if (symmetry_ == Symmetry::none) store_.upper_steps.reserve(with_delays(need.indices));
    store_.panels.clear();
    store_.pivots.clear();
    own_.delayed_rows.clear();
    own_.delayed_columns.clear();
    stack_.resize(0);
    stack_.room_for(with_delays(need.stack));
    own_.front.room_for(with_delays(need.front));
    own_.places_of_steps.room_for(tree_.order.size());

    FrontEliminator<S> eliminator(symmetry_, problem_.sign, problem_.bounds, threads_, problem_.progress,
                                  own_.panel, store_);
    for (const LocalIndex front : fronts)
      leave(eliminator.eliminate(assemble(front)), problem_.contributions[front]);
  }

 private:
  /// `visit(column, first_row)` for the stored part of each column.
  template <class Visit>
  void for_each_column(Index size, Visit visit) const {
    constexpr Index together = 16;
    const FactorWatch& watch = problem_.progress.watch;
    watch.share(threads_.only_if(is_large(size)), ceil_div(size, together), [&](Index task, int) {
      if (is_large(size)) watch.check();
      for (Index column = task * together; column < std::min(size, (task + 1) * together); ++column)
        visit(column, symmetry_ == Symmetry::none ? 0 : column);
    });
  }

  /// The children's delayed pivots come first, so that every contribution keeps its order.
  Front<S> empty_front(LocalIndex number) {
    const FrontShape& shape = tree_.fronts[number];
    rows_.clear();
    columns_.clear();
    for (const LocalIndex child : problem_.children[number]) {
      const auto& [owner, start, first, count] = problem_.contributions[child];
      std::copy_n(owner->delayed_rows.begin() + first, count, std::back_inserter(rows_));
      std::copy_n(owner->delayed_columns.begin() + first, count, std::back_inserter(columns_));
    }
    const auto delayed = static_cast<LocalIndex>(rows_.size());
    const LocalIndex* order = tree_.order.data();
    LocalIndex* places = own_.places_of_steps.data();
    rows_.resize(delayed + shape.size());
    LocalIndex place = delayed;
    const auto include = [&](LocalIndex step) {
      rows_[place] = order[step];
      places[step] = place++;
    };
    for (LocalIndex i = 0; i < shape.pivots; ++i) include(shape.first_pivot + i);
    std::ranges::for_each(tree_.of_front(tree_.borders, number), include);
    if (symmetry_ == Symmetry::none) columns_.insert(columns_.end(), rows_.begin() + delayed, rows_.end());

    const auto size = static_cast<LocalIndex>(rows_.size());
    const Index stride = stride_of_front<S>(size);
    constexpr LocalIndex many = 1000;  // Fewer delays than this change the forecast little.
    if (delayed > many)
      require_host_memory(name_of(symmetry_), (store_.values.size() + stride * delayed) * Index{sizeof(S)},
                          stride * size * Index{sizeof(S)});
    const Front<S> front{own_.front.room_for(stride * size),
                         stride,
                         size,
                         delayed + shape.pivots,
                         rows_.data(),
                         symmetry_ == Symmetry::none ? columns_.data() : rows_.data()};
    for_each_column(size, [&](Index column, Index first_row) {
      const Index from = std::max<Index>(first_row - band_above_diagonal<S>, 0);
      std::memset(static_cast<void*>(&front(from, column)), 0, (size + column_padding<S> - from) * sizeof(S));
    });
    return front;
  }

  /// Each pivot brings its row and its column, from the diagonal on.
  void load_entries(const FrontShape& shape, const Front<S>& front) const {
    const auto& [offsets, columns] = problem_.graph;
    const ScaledGraph<Wide<S>>& matrix = problem_.matrix;
    const LocalIndex* steps = tree_.steps.data();
    const LocalIndex* places = own_.places_of_steps.data();
    for (LocalIndex step = shape.first_pivot; step < shape.first_pivot + shape.pivots; ++step) {
      const LocalIndex unknown = tree_.order.data()[step];
      const LocalIndex own = places[step];
      for (Index k = offsets[unknown], end = offsets[unknown + 1]; k < end; ++k) {
        if (steps[columns[k]] < step) continue;
        const LocalIndex other = places[steps[columns[k]]];
        const Index position = problem_.positions != nullptr ? problem_.positions[k] : k;
        const auto in_row = static_cast<S>(matrix.values[position]);
        if (symmetry_ == Symmetry::none) front(own, other) = in_row;
        front(other, own) = symmetry_ == Symmetry::none ? static_cast<S>(matrix.mirror_values[position])
                                                        : mirrored(in_row, symmetry_);
      }
    }
  }

  Front<S> assemble(LocalIndex number) {
    const Front<S> front = empty_front(number);
    const LocalIndex delayed = front.summed - tree_.fronts[number].pivots;
    load_entries(tree_.fronts[number], front);

    LocalIndex next_delayed = 0;
    for (const LocalIndex child : problem_.children[number]) {
      const Contribution<S>& own = problem_.contributions[child];
      const std::span in_parent = tree_.of_front(tree_.places_in_parent, child);
      places_.resize(own.delayed + in_parent.size());
      for (LocalIndex i = 0; i < own.delayed; ++i) places_[i] = next_delayed++;
      std::ranges::transform(in_parent, places_.begin() + own.delayed,
                             [&](LocalIndex place) { return delayed + place; });
      extend_add(own.owner->stack.data() + own.start, front);
      if (own.owner == &own_) stack_.resize(std::min(stack_.size(), own.start));
    }
    return front;
  }

  /// Where the places come in long runs, as on the separators of a mesh, a run is added as one vector.
  void extend_add(const S* contribution, const Front<S>& front) const {
    constexpr Index long_run = 6;
    const Index size = std::ssize(places_);
    const LocalIndex* places = places_.data();
    own_.run_ends.resize(size);
    LocalIndex* run_ends = own_.run_ends.data();
    Index runs = 0;
    for (auto i = static_cast<LocalIndex>(size - 1); i >= 0; --i) {
      const bool goes_on = i + 1 < size && places[i + 1] == places[i] + 1;
      run_ends[i] = goes_on ? run_ends[i + 1] : i + 1;
      runs += goes_on ? 0 : 1;
    }
    const bool has_long_runs = size >= long_run * runs;
    for_each_column(size, [=, symmetry = symmetry_](Index column, Index first_row) {
      const S* source = contribution + start_of_column(column, size, symmetry) - first_row;
      S* target = &front(0, places[column]);
      if (has_long_runs) {
        for (Index first = first_row; first < size; first = run_ends[first])
          add_run(target + places[first], source + first, run_ends[first] - first);
      } else {
        add_scattered(target, places + first_row, source + first_row, size - first_row);
      }
    });
  }

  void leave(const Front<S>& rest, Contribution<S>& contribution) {
    contribution = {&own_, stack_.size(), std::ssize(own_.delayed_rows), rest.summed};
    own_.delayed_rows.insert(own_.delayed_rows.end(), rest.rows, rest.rows + rest.summed);
    own_.delayed_columns.insert(own_.delayed_columns.end(), rest.columns, rest.columns + rest.summed);
    const Index entries = start_of_column(rest.size, rest.size, symmetry_);
    S* target = stack_.room_for(entries);
    stack_.resize(stack_.size() + entries);
    for_each_column(rest.size, [&](Index column, Index first_row) {
      std::copy_n(&rest(first_row, column), rest.size - first_row,
                  target + start_of_column(column, rest.size, symmetry_));
    });
  }

  FrontalProblem<S>& problem_;
  const AssemblyTree& tree_ = problem_.tree;
  Symmetry symmetry_ = problem_.matrix.symmetry;
  Threads threads_;
  ListWorkspace<S>& own_;
  PanelStore<S>& store_;
  Arena<S>& stack_ = own_.stack;
  std::vector<LocalIndex>& rows_ = own_.rows;
  std::vector<LocalIndex>& columns_ = own_.columns;
  std::vector<LocalIndex>& places_ = own_.places;
};

/// Only now is it known at which step each row, or each column, was eliminated. `origin_of(index)` says what
/// a row or a column of the scaled matrix stands for.
template <class S, class OriginOf>
void number_by_steps(PanelFactors<S>& factors, bool upper, Threads threads, std::vector<LocalIndex>& steps,
                     OriginOf origin_of) {
  std::vector<StepOrigin>& origins = upper ? factors.columns : factors.rows;
  origins.resize(steps.size());
  for (const PanelStore<S>& store : factors.stores) {
    for (const FactorPanel& panel : store.panels) {
      for (int k = 0; k < panel.pivots; ++k) {
        const LocalIndex index = store.steps(upper)[panel.first_index + k];
        steps[index] = panel.first_step + k;
        origins[steps[index]] = origin_of(index);
      }
    }
  }
  threads.share(std::ssize(factors.stores), [&](Index task, int) {
    PanelStore<S>& store = factors.stores[task];
    for (LocalIndex& index : upper ? store.upper_steps : store.lower_steps) index = steps[index];
  });
}

template <class S>
class SubtreeFactors final : public NumericFactors<S> {
 public:
  SubtreeFactors(Backend& backend, AssemblyTree tree, Symmetry symmetry,
                 const std::optional<DiagonalBlocks>& blocks)
      : backend_(backend), tree_(std::move(tree)), blocks_(blocks) {
    Index factors = 0;
    Index work = 0;
    for (std::size_t own = 0; own < lists_.size(); ++own) {
      const auto& fronts = own < partition_.subtrees.size() ? partition_.subtrees[own] : partition_.top;
      const Footprint& need = lists_[own].need = footprint_of<S>(tree_, fronts, symmetry);
      factors += need.factors;
      work += need.front + need.stack;
    }
    require_host_memory(name_of(symmetry), factors * Index{sizeof(S)}, work * Index{sizeof(S)});
    factors_.stores.resize(lists_.size());
    for (const FrontShape& front : tree_.fronts) multiplications_ += front.multiplications();
  }

  void eliminate(const ScaledGraph<Wide<S>>& matrix, PivotBounds bounds, double sign,
                 const FactorWatch& watch) override {
    factors_.symmetry = matrix.symmetry;
    FrontalProblem<S> problem{tree_,
                              children_,
                              matrix,
                              blocks_ ? blocks_->pattern.view() : view_of(matrix.graph),
                              blocks_ ? blocks_->positions.data() : nullptr,
                              sign,
                              bounds,
                              contributions_,
                              {watch, multiplications_}};
    watch.share(threads_, std::ssize(partition_.subtrees), [&](Index task, int) {
      FrontWorker<S>(problem, {}, lists_[task], factors_.stores[task]).factor(partition_.subtrees[task]);
    });
    FrontWorker<S>(problem, threads_, lists_.back(), factors_.stores.back()).factor(partition_.top);
    number_steps(matrix);
    list_stages(blocks_, matrix, stage_work_, factors_);
  }

  bool prepare_sweeps() override { return true; }
  std::unique_ptr<PanelSweeps<S>> make_sweeps(bool transposed, int columns) const override {
    return make_host_substitution(backend_, factors_, transposed, columns);
  }

  const StepOrigin* origins(bool of_columns) const override {
    return (of_columns ? factors_.columns : factors_.rows).data();
  }
  FactorSummary summary() const override { return summary_of(factors_); }
  std::shared_ptr<const PanelFactors<S>> on_host(bool /*with_values*/) const override {
    return {std::shared_ptr<void>(), &factors_};
  }

 private:
  void number_steps(const ScaledGraph<Wide<S>>& matrix) {
    LocalIndex size = 0;
    for (PanelStore<S>& store : factors_.stores) {
      store.first_step = size;
      for (FactorPanel& panel : store.panels) panel.first_step += size;
      size += static_cast<LocalIndex>(store.pivots.size());
    }
    number_by_steps(factors_, false, threads_, steps_, [&](LocalIndex place) {
      const LocalIndex row = matrix.origins == nullptr ? place : matrix.origins[place];
      return StepOrigin{matrix.row_scales[row], row};
    });
    if (factors_.has_upper()) {
      number_by_steps(factors_, true, threads_, steps_, [&](LocalIndex column) {
        return StepOrigin{matrix.column_scales[column], column};
      });
    } else {
      factors_.columns = factors_.rows;
    }
  }

  Backend& backend_;
  Threads threads_{backend_};
  AssemblyTree tree_;
  const std::optional<DiagonalBlocks>& blocks_;
  ByFront<LocalIndex> children_ = children_of(tree_.fronts);
  TreePartition partition_ = partition_tree(tree_, children_, threads_.count());
  double multiplications_ = 0;

  /// For each thread's subtrees, and then for the top.
  std::vector<ListWorkspace<S>> lists_ = std::vector<ListWorkspace<S>>(partition_.subtrees.size() + 1);
  std::vector<Contribution<S>> contributions_ = std::vector<Contribution<S>>(tree_.fronts.size());
  std::vector<LocalIndex> steps_ = std::vector<LocalIndex>(tree_.order.size());
  std::vector<LocalIndex> stage_work_;
  PanelFactors<S> factors_;
};

}  // namespace
}  // namespace host

template <class S>
std::unique_ptr<NumericFactors<S>> make_factors_by_subtrees(
    Backend& backend, AssemblyTree tree, host::Symmetry symmetry,
    const std::optional<host::DiagonalBlocks>& blocks) {
  return std::make_unique<host::SubtreeFactors<S>>(backend, std::move(tree), symmetry, blocks);
}

#define RV_INSTANTIATE(S)                                               \
  template std::unique_ptr<NumericFactors<S>> make_factors_by_subtrees( \
      Backend&, AssemblyTree, host::Symmetry, const std::optional<host::DiagonalBlocks>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
