#include "sparse/derived/derived.hpp"

#include "core/launch.hpp"
#include "dense/panel.hpp"
#include "sparse/derived/matrix_product.hpp"
#include "sparse/value_kernels.hpp"

namespace resolvent::detail {

namespace {

template <class T>
Derived<T> computed(SharedStorage<T> matrix, std::function<void()> refresh) {
  refresh();
  return {std::move(matrix), std::move(refresh)};
}

template <class T>
Cost gather_cost(const MappedPattern& pattern) {
  const Index starts = pattern.starts ? pattern.starts->size() : 0;
  return {.bytes = static_cast<double>(pattern.origins.size() * (sizeof(Index) + sizeof(T)) +
                                       starts * sizeof(Index) + pattern.columns.size() * sizeof(T))};
}

}  // namespace

template <class T>
void gather_values(const MappedPattern& pattern, const Vector<T>& source, Vector<T> target, Gather how) {
  using V = Native<T>;
  Operation operation("sparse gather values", gather_cost<T>(pattern), target, source);
  const Origins origins = pattern.read_origins(operation);
  const V* given = operation.read(source);
  const bool adds = how == Gather::add;
  V* values = adds ? operation.modify(target) : operation.overwrite(target);
  if (pattern.starts || adds) {
    return for_each(operation.backend(), target.size(), SumOrigins<V>{origins, given, adds, values});
  }
  generate(operation.backend(), target.size(), values,
           GatherOrigin<V>{origins.origins, given, how == Gather::conjugate});
}

template <class T>
void gather_from_device(const MappedPattern& pattern, const Native<T>* source, Vector<T> target) {
  Operation operation("sparse gather values", gather_cost<T>(pattern), pattern.origins);
  for_each(
      operation.backend(), target.size(),
      SumOrigins<Native<T>>{pattern.read_origins(operation), source, false, operation.overwrite(target)});
}

template <class T>
Derived<T> derive_gathered(MappedPattern pattern, SparseStorage<T>& a, Gather how, SparseFormat format) {
  const auto result = matrix_on<T>(pattern, format);
  return computed<T>(result, [map = std::make_shared<MappedPattern>(std::move(pattern)),
                              source = window_of(a.values()), target = window_of(result->values()), how] {
    gather_values(*map, showing<Vector<T>>(source), showing<Vector<T>>(target), how);
  });
}

template <class T>
Derived<T> derive_form(SparseStorage<T>& a, Form form) {
  const bool conjugate = conjugates<T>(form);
  if (transposes(form)) {
    return derive_gathered(mapped_transpose(a.context(), a.pattern()), a,
                           conjugate ? Gather::conjugate : Gather::replace, a.format());
  }
  const SharedStorage<T> result = a.with_values(Vector<T>(a.context(), a.columns().size()), a.format());
  return computed<T>(result,
                     [source = window_of(a.values()), target = window_of(result->values()), conjugate] {
                       showing<Vector<T>>(target).copy_from(showing<Vector<T>>(source));
                       if (conjugate) showing<Vector<T>>(target).conjugate();
                     });
}

template <class T>
Derived<T> derive_sorted(const SharedStorage<T>& a) {
  if (a->is_sorted()) return {a, [] {}};
  return derive_gathered(merged_union(a->context(), a->pattern()), *a);
}

template <class T>
Derived<T> derive_sum(T alpha, SparseStorage<T>& a, T beta, SparseStorage<T>& b) {
  using V = Native<T>;
  const auto map = std::make_shared<MappedPattern>(merged_union(a.context(), a.pattern(), b.pattern()));
  const auto result = matrix_on<T>(*map);
  return computed<T>(result, [map, alpha, beta, a_window = window_of(a.values()),
                              b_window = window_of(b.values()), target = window_of(result->values())] {
    const auto first = showing<Vector<T>>(a_window);
    const auto second = showing<Vector<T>>(b_window);
    auto sum = showing<Vector<T>>(target);
    Operation operation("sparse add", gather_cost<T>(*map), sum, first, second);
    const auto summand = [&](T coefficient, const Vector<T>& values, Index start) {
      return Summand<V>{to_native(coefficient), coefficient != T{0} ? operation.read(values) : nullptr, start,
                        values.size()};
    };
    for_each(operation.backend(), sum.size(),
             AddSummands<V>{map->read_origins(operation), summand(alpha, first, 0),
                            summand(beta, second, first.size()), operation.overwrite(sum)});
  });
}

template <class T>
Derived<T> derive_product(const SharedStorage<T>& a, const SharedStorage<T>& b) {
  const Derived<T> right = derive_sorted(b);
  const auto product = std::make_shared<const ProductPattern>(
      find_product_pattern(a->context(), a->pattern(), right.matrix->pattern()));
  const auto c =
      std::make_shared<SparseStorage<T>>(b->cols(), shared(product->offsets), shared(product->columns),
                                         Vector<T>(a->context(), product->columns.size()));
  const auto multiply = [a, sorted = right.matrix, product, target = window_of(c->values())] {
    const auto left_values = a->read_values();
    const auto right_values = sorted->read_values();
    const auto left_factor = a->csr(left_values);
    const auto right_factor = sorted->csr(right_values);
    auto values = showing<Vector<T>>(target);
    multiply_values(a->backend(), left_factor, right_factor, *product,
                    reinterpret_cast<Native<T>*>(values.device_overwrite().data()));
  };
  multiply();
  return {c, [sort = right.refresh, multiply] {
            sort();
            multiply();
          }};
}

#define RV_INSTANTIATE(T)                                                                      \
  template void gather_values(const MappedPattern&, const Vector<T>&, Vector<T>, Gather);      \
  template void gather_from_device(const MappedPattern&, const Native<T>*, Vector<T>);         \
  template Derived<T> derive_gathered(MappedPattern, SparseStorage<T>&, Gather, SparseFormat); \
  template Derived<T> derive_form(SparseStorage<T>&, Form);                                    \
  template Derived<T> derive_sorted(const SharedStorage<T>&);                                  \
  template Derived<T> derive_sum(T, SparseStorage<T>&, T, SparseStorage<T>&);                  \
  template Derived<T> derive_product(const SharedStorage<T>&, const SharedStorage<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
