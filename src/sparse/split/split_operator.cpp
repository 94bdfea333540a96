#include "sparse/split/split_operator.hpp"

#include "core/launch.hpp"
#include "dense/panel.hpp"
#include "sparse/split/split_kernels.hpp"

namespace resolvent::detail {

template <class T>
SplitOperator<T>::SplitOperator(const SplitMatrix<T>& matrix, Form form)
    : Operator<V>(matrix.plan().backend(), matrix.ranks(), rows_in(form, *matrix.local())),
      matrix_(matrix),
      form_(form) {}

template <class T>
bool SplitOperator<T>::Block::follow(SparseStorage<T>& storage, Packing packing) {
  const Csr<V> csr = storage.csr(storage.read_values());
  const Packed<V> packed = packing == Packing::never     ? Packed<V>{}
                           : packing == Packing::at_once ? storage.packed(csr)
                                                         : storage.packed_if_in_use(csr);
  if (product && values == csr.values && slices == packed.slices) return true;
  product.emplace(storage.backend(), csr, storage.plan(), packed, max_panel_width);
  values = csr.values;
  slices = packed.slices;
  return false;
}

template <class T>
bool SplitOperator<T>::follow_values(Packing packing) {
  SparseStorage<T>& off_rank = matrix_.off_rank()->in_form(form_);
  const Array<LocalIndex>* filled = transposes(form_) ? nullptr : off_rank.filled_rows();
  coupled_rows_ = filled != nullptr ? filled->device_read().data() : nullptr;
  const bool keeps_local = local_.follow(matrix_.local()->in_form(form_), packing);
  return off_rank_.follow(filled != nullptr ? off_rank.without_empty_rows() : off_rank, Packing::never) &&
         keeps_local;
}

template <class T>
void SplitOperator<T>::reserve(int columns) {
  if (this->ranks().all(columns <= columns_)) return;  // After an error, some may have less.
  columns_ = 0;
  const HaloPlan& plan = matrix_.plan();
  ghosts_ = Buffer<V>(this->backend(), plan.ghosts().count() * columns);
  if (transposes(form_)) {
    return_.emplace(plan, columns);
  } else {
    fetch_.emplace(plan, columns);
    sums_ = Buffer<V>(this->backend(), off_rank_.product->rows() * columns);
  }
  columns_ = columns;
}

template <class T>
template <class LocalProduct>
void SplitOperator<T>::run(V alpha, Columns<const V> x, Columns<V> y, DotRequest<V> dots, StopFlags stopped,
                           LocalProduct local) const {
  const SparseOperator<V>& off_rank = *off_rank_.product;
  const auto multiply_off_rank = [&](Columns<const V> from, Columns<V> to) {
    if (off_rank.rows() == 0) return;
    alpha == V{1} ? off_rank.apply(from, to, stopped) : off_rank.apply_scaled(alpha, from, V{}, to);
  };
  const Columns<V> ghosts{ghosts_.data(), matrix_.plan().ghosts().count(), y.count};
  if (return_) {
    multiply_off_rank(x, ghosts);
    return (*return_)(ghosts, y, stopped, local);
  }

  Partials<Dots<V>> partials;
  const Columns<const V> received = fetch_->view(x, ghosts, [&] { partials = local(); });
  if (off_rank.rows() == 0) return;
  const Columns<V> sums{sums_.data(), off_rank.rows(), y.count};
  multiply_off_rank(received, sums);
  const int teams = this->backend().teams(off_rank.rows(), occupancy<AddOffRankSums<V>>);
  launch_teams(this->backend(), {partials.data != nullptr ? std::min(teams, partials.count) : teams, y.count},
               AddOffRankSums<V>{off_rank.rows(), coupled_rows_, sums, y, dots.u, partials, stopped});
}

template <class T>
void SplitOperator<T>::apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const {
  run(V{1}, x, y, {}, stopped, [&] { return local_.product->apply_with_dots(x, y, {}, stopped); });
}

/// yᴴy takes a pass of its own: the local block's y can be far longer, and a correction would cancel.
template <class T>
auto SplitOperator<T>::apply_with_dots(Columns<const V> x, Columns<V> y, DotRequest<V> dots,
                                       StopFlags stopped) const -> Partials<Dots<V>> {
  if (return_ || dots.norm == DotRequest<V>::Norm::of_y)
    return Operator<V>::apply_with_dots(x, y, dots, stopped);
  Partials<Dots<V>> partials;
  run(V{1}, x, y, dots, stopped,
      [&] { return partials = local_.product->apply_with_dots(x, y, dots, stopped); });
  return partials;
}

template <class T>
void SplitOperator<T>::apply_scaled(V alpha, Columns<const V> x, V beta, Columns<V> y) const {
  run(alpha, x, y, {}, {}, [&] {
    local_.product->apply_scaled(alpha, x, beta, y);
    return Partials<Dots<V>>{};
  });
}

#define RV_INSTANTIATE(T) template class SplitOperator<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
