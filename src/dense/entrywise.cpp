#include "dense/entrywise.hpp"

#include "dense/launch.hpp"

namespace resolvent::detail {

template <class V>
void fill_panel(Backend& backend, Panel<V> out, V value) {
  generate_entries(backend, out, ConstantEntry<V>{value});
}

template <class V>
void scale_panel(Backend& backend, Panel<V> x, V alpha) {
  generate_entries(backend, x, ScaledEntry<V>{alpha, x});
}

template <class V>
void gather_rows(Backend& backend, Input<V> x, const Index* order, bool conjugate, Panel<V> out) {
  generate_entries(backend, out, GatheredEntry<V>{x, order, conjugate});
}

template <class V>
void copy_panel(Backend& backend, Input<V> x, Form form, Panel<V> out) {
  if (transposes(form)) {
    using Kernel = TransposeTile<V>;
    const Index tiles = ceil_div(x.rows, Kernel::size) * ceil_div(x.cols, Kernel::size);
    for_each_warp_over(backend, x.rows * x.cols, tiles, Kernel{x, out, conjugates<V>(form)});
  } else if (conjugates<V>(form) || out.data != x.data) {
    gather_rows(backend, x, nullptr, conjugates<V>(form), out);
  }
}

#define RV_INSTANTIATE(V)                                                         \
  template void fill_panel(Backend&, Panel<V>, V);                                \
  template void scale_panel(Backend&, Panel<V>, V);                               \
  template void gather_rows<V>(Backend&, Input<V>, const Index*, bool, Panel<V>); \
  template void copy_panel<V>(Backend&, Input<V>, Form, Panel<V>);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
