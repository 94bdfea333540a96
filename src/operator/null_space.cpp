#include "operator/null_space.hpp"

#include <fmt/core.h>

#include "core/internals.hpp"
#include "core/launch.hpp"
#include "operator/null_space_kernels.hpp"
#include "sparse/product/product_vectors.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

template <class V>
Subspace<V>::Subspace(Backend& backend, const Communicator& ranks, Index rows, Columns<const V> spanning,
                      int max_columns)
    : backend_(backend),
      ranks_(ranks),
      rows_(rows),
      basis_(backend, rows * spanning.count),
      partials_(backend, Index{2} * backend.max_teams() * max_columns),
      global_sums_(backend, ranks, max_columns * Index{sizeof(Dots<V>)}) {
  for (int k = 0; k < spanning.count; ++k) append(spanning[k]);
}

/// Gram-Schmidt, twice.
template <class V>
void Subspace<V>::append(const V* spanning) {
  V* next = basis_.data() + dimension_ * rows_;
  const auto divide = [&](const V* from, double divisor) {
    return ranks_.total(reduce(backend_, rows_, DivideAndMeasure<V>{from, divisor, next})).root();
  };
  const auto refuse_if = [&](bool condition, const char* fault) {
    if (condition) throw InputError(fmt::format("null vector {}, counted from 0, {}", dimension_, fault));
  };
  const double norm = divide(spanning, 1);
  refuse_if(!std::isfinite(norm), "holds a NaN or an infinity");
  refuse_if(norm == 0, "is zero");
  divide(next, norm);
  remove_from({next}, {});
  remove_from({next}, {});
  const double remainder = divide(next, 1);
  refuse_if(remainder <= 100 * epsilon<V>, "is a combination of those before it");
  divide(next, remainder);
  ++dimension_;
}

template <class V>
void Subspace<V>::remove_from(Columns<V> y, StopFlags stopped) const {
  if (dimension_ > 0)
    remove_from(y, find_dots<V>(backend_, rows_, y, first_dots(y.count), stopped), {}, stopped);
}

template <class V>
Partials<Dots<V>> Subspace<V>::remove_from(Columns<V> y, Partials<Dots<V>> first, DotRequest<V> wanted,
                                           StopFlags stopped) const {
  const double entries = static_cast<double>(rows_) * y.count * dimension_;
  const Timed timed(backend_, "null space projection",
                    {3 * entries * flops_per_multiply_add<V>, 4 * entries * sizeof(V)});
  const int teams = backend_.teams(rows_, RemoveComponent<V>::occupancy);
  Partials<Dots<V>> dots = first;
  for (int k = 0; k < dimension_; ++k) {
    const DotRequest<V> next = k + 1 < dimension_ ? dots_with(k + 1, y.count) : wanted;
    launch_teams(backend_, {teams, y.count},
                 RemoveComponent<V>{rows_, vector(k), y, global_sums_(dots, y.count), next, stopped});
    dots = {next.partials, teams};
  }
  return dots;
}

template <class T>
std::shared_ptr<Subspace<Native<T>>> constant_subspace(const RowLayout& layout) {
  using V = Native<T>;
  if (layout.rows() == 0) return nullptr;
  Backend& backend = backend_of(layout.context());
  const Buffer<V> ones(backend, layout.local_rows());
  generate(backend, ones.size(), ones.data(), Constant<V>{V{1}});
  return std::make_shared<Subspace<V>>(backend, ranks_of(layout.context()), ones.size(),
                                       Columns<const V>{ones.data()}, max_panel_width);
}

#define RV_INSTANTIATE_FOR_SCALAR(T) \
  template std::shared_ptr<Subspace<Native<T>>> constant_subspace<T>(const RowLayout&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE_FOR_SCALAR)

#define RV_INSTANTIATE(V) template class Subspace<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
