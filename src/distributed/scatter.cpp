#include <fmt/core.h>

#include "core/launch.hpp"
#include "distributed/halo.hpp"
#include "distributed/scatter_kernel.hpp"
#include "distributed/scatter_plan.hpp"
#include "resolvent/exchange.hpp"
#include "vector/own_rows.hpp"

namespace resolvent {

namespace detail {

/// A plan with its channel.
template <class T>
class ScatterDirection {
 public:
  using V = Native<T>;

  ScatterDirection(const char* name, ScatterPlan plan)
      : name_(name), plan_(std::move(plan)), fetch_(plan_.halo(), 1) {}

  void operator()(const Vector<T>& input, Vector<T>& output, ScatterMode mode) const {
    const Communicator& ranks = plan_.halo().ranks();
    ranks.together([&] {
      require_layout(name_, "the input", input.row_layout(), plan_.source_rows());
      require_layout(name_, "the output", output.row_layout(), plan_.target_rows());
      if (const auto repeat = plan_.repeated_target(); repeat && mode == ScatterMode::insert) {
        throw InputError(fmt::format("{}: the index {} is the target of several pairs, which can only add",
                                     name_, *repeat));
      }
      move_entries(input.local(), output.local(), mode == ScatterMode::add);
    });
  }

 private:
  void move_entries(const Vector<T>& input, Vector<T> output, bool adds) const {
    const Index count = plan_.targets().size();
    const Cost cost{.bytes =
                        static_cast<double>(plan_.sources().size() + count) * (sizeof(T) + sizeof(Index))};
    // The channel is on the device, so the vectors' bindings have no say.
    Operation operation(name_, cost, plan_.targets());
    const Index* targets = operation.read(plan_.targets());
    const V* own = operation.read(input);
    // The output is taken last, so that a failed exchange leaves it as it was. One column of ghosts in
    // ascending order needs no spare room.
    const V* ghosts = fetch_.view({own}, {}, {}).data;
    V* out = !adds && count == output.size() ? operation.overwrite(output) : operation.modify(output);
    for_each(operation.backend(), count,
             CombineSources<V>{own, input.size(), ghosts, plan_.sources().data(), plan_.starts(), targets,
                               out, adds});
  }

  const char* name_;
  ScatterPlan plan_;
  GhostFetch<V> fetch_;
};

template <class T>
class ScatterPlans {
 public:
  ScatterPlans(const RowLayout& x_rows, std::span<const Index> from, const RowLayout& y_rows,
               std::span<const Index> to)
      : forward("scatter forward", {x_rows, from, y_rows, to}),
        reverse("scatter reverse", {y_rows, to, x_rows, from}) {}

  ScatterDirection<T> forward;
  ScatterDirection<T> reverse;
};

}  // namespace detail

using namespace detail;

namespace {

void require_listed_rows(const char* list, std::span<const Index> indices, Index rows) {
  const auto outside = std::ranges::find_if(indices, [=](Index i) { return i < 0 || i >= rows; });
  if (outside == indices.end()) return;
  throw InputError(fmt::format("Scatter: {}[{}] is {}, but its layout has {} rows", list,
                               outside - indices.begin(), *outside, rows));
}

}  // namespace

template <Scalar T>
Scatter<T>::Scatter(const RowLayout& x_rows, std::span<const Index> from, const RowLayout& y_rows,
                    std::span<const Index> to) {
  const Context& context = (x_rows.context().is_distributed() ? x_rows : y_rows).context();
  plans_ = ranks_of(context).together([&] {
    require_same_context("Scatter", x_rows.context(), y_rows.context());
    require_size("Scatter", "the length of `to`", std::ssize(to), std::ssize(from));
    require_listed_rows("from", from, x_rows.rows());
    require_listed_rows("to", to, y_rows.rows());
    return std::make_shared<const ScatterPlans<T>>(x_rows, from, y_rows, to);
  });
}

template <Scalar T>
void Scatter<T>::forward(const Vector<T>& x, Vector<T>& y, ScatterMode mode) const {
  plans_->forward(x, y, mode);
}

template <Scalar T>
void Scatter<T>::reverse(const Vector<T>& y, Vector<T>& x, ScatterMode mode) const {
  plans_->reverse(y, x, mode);
}

#define RV_INSTANTIATE(T) template class Scatter<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
