#include "factor/direct/host/multifrontal.hpp"

#include "factor/direct/host/memory_limit.hpp"
#include "ordering/graph.hpp"

namespace resolvent::detail::host {
namespace {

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
  const std::vector<Wide<S>>& values;
  Symmetry symmetry;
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
    for (const LocalIndex child : tree_.children[number]) {
      const auto& [owner, start, first, count] = problem_.contributions[child];
      std::copy_n(owner->delayed_rows.begin() + first, count, std::back_inserter(rows_));
      std::copy_n(owner->delayed_columns.begin() + first, count, std::back_inserter(columns_));
    }
    const auto delayed = static_cast<LocalIndex>(rows_.size());
    const auto pivots = tree_.order.begin() + shape.first_pivot;
    rows_.insert(rows_.end(), pivots, pivots + shape.pivots);
    for (const LocalIndex step : tree_.borders[number]) rows_.push_back(tree_.order[step]);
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

  Front<S> assemble(LocalIndex number) {
    const Front<S> front = empty_front(number);
    const LocalIndex delayed = front.summed - tree_.fronts[number].pivots;
    for (const FrontEntry& entry : tree_.entries_of_matrix[number])
      front(delayed + entry.row, delayed + entry.column) = static_cast<S>(problem_.values[entry.position]);

    LocalIndex next_delayed = 0;
    for (const LocalIndex child : tree_.children[number]) {
      const Contribution<S>& own = problem_.contributions[child];
      places_.clear();
      while (std::ssize(places_) < own.delayed) places_.push_back(next_delayed++);
      for (const LocalIndex place : tree_.places_in_parent[child]) places_.push_back(delayed + place);
      extend_add(own.owner->stack.data() + own.start, front);
      if (own.owner == &own_) stack_.resize(std::min(stack_.size(), own.start));
    }
    return front;
  }

  void extend_add(const S* contribution, const Front<S>& front) const {
    const Index size = std::ssize(places_);
    for_each_column(size, [&, places = places_.data()](Index column, Index first_row) {
      const S* source = contribution + start_of_column(column, size, symmetry_) - first_row;
      S* target = &front(0, places[column]);
#pragma GCC unroll 4
      for (Index i = first_row, end = size; i < end; ++i) target[places[i]] += source[i];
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
  Symmetry symmetry_ = problem_.symmetry;
  Threads threads_;
  ListWorkspace<S>& own_;
  PanelStore<S>& store_;
  Arena<S>& stack_ = own_.stack;
  std::vector<LocalIndex>& rows_ = own_.rows;
  std::vector<LocalIndex>& columns_ = own_.columns;
  std::vector<LocalIndex>& places_ = own_.places;
};

/// The sign of the first pivot.
template <class S>
double sign_of_first(const AssemblyTree& tree, const std::vector<S>& values) {
  if (tree.fronts.empty()) return 1;
  const auto entries = tree.entries_of_matrix[0];
  const auto first =
      std::ranges::find(entries, 0, [](const FrontEntry& entry) { return entry.row + entry.column; });
  return first != entries.end() && real(values[first->position]) < 0 ? -1 : 1;
}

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

}  // namespace

template <class S>
FrontalWorkspace<S>::FrontalWorkspace(const AssemblyTree& tree, const TreePartition& partition,
                                      Symmetry symmetry)
    : lists(partition.subtrees.size() + 1), contributions(tree.fronts.size()), steps(tree.order.size()) {
  Index factors = 0;
  Index work = 0;
  for (std::size_t own = 0; own < lists.size(); ++own) {
    const auto& fronts = own < partition.subtrees.size() ? partition.subtrees[own] : partition.top;
    const Footprint& need = lists[own].need = footprint_of<S>(tree, fronts, symmetry);
    factors += need.factors;
    work += need.front + need.stack;
  }
  require_host_memory(name_of(symmetry), factors * Index{sizeof(S)}, work * Index{sizeof(S)});
}

template <class S>
void factor_by_fronts(const AssemblyTree& tree, const TreePartition& partition,
                      const ScaledMatrix<Wide<S>>& matrix, Threads threads, const FactorWatch& watch,
                      FrontalWorkspace<S>& workspace, PanelFactors<S>& factors) {
  watch.report(FactorPhase::numeric);
  const auto eliminate = [&](PivotBounds bounds) {
    FrontalProblem<S> problem{tree,
                              matrix.values,
                              factors.symmetry,
                              sign_of_first(tree, matrix.values),
                              bounds,
                              workspace.contributions,
                              {watch, tree.multiplications()}};
    factors.stores.resize(partition.subtrees.size() + 1);
    watch.share(threads, std::ssize(partition.subtrees), [&](Index task, int) {
      FrontWorker<S>(problem, {}, workspace.lists[task], factors.stores[task])
          .factor(partition.subtrees[task]);
    });
    FrontWorker<S>(problem, threads, workspace.lists.back(), factors.stores.back()).factor(partition.top);
  };
  eliminate_within_bounds(eliminate);

  LocalIndex size = 0;
  for (PanelStore<S>& store : factors.stores) {
    store.first_step = size;
    for (FactorPanel& panel : store.panels) panel.first_step += size;
    size += static_cast<LocalIndex>(store.pivots.size());
  }
  number_by_steps(factors, false, threads, workspace.steps, [&](LocalIndex place) {
    const LocalIndex row = matrix.origins.empty() ? place : matrix.origins[place];
    return StepOrigin{matrix.row_scales[row], row};
  });
  if (factors.has_upper()) {
    number_by_steps(factors, true, threads, workspace.steps, [&](LocalIndex column) {
      return StepOrigin{matrix.column_scales[column], column};
    });
  } else {
    factors.columns = factors.rows;
  }
}

#define RV_INSTANTIATE(S)                                                                                 \
  template struct FrontalWorkspace<S>;                                                                    \
  template void factor_by_fronts(const AssemblyTree&, const TreePartition&, const ScaledMatrix<Wide<S>>&, \
                                 Threads, const FactorWatch&, FrontalWorkspace<S>&, PanelFactors<S>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
