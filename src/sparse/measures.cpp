// SparseMatrix's norms and symmetry tests.

#include "sparse/measures.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/launch.hpp"
#include "sparse/split/global_triplets.hpp"
#include "sparse/value_kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// Joins 2-norms without overflow. A NaN stays, even beside an infinity.
struct JoinedNorm {
  double value = 0;

  JoinedNorm& operator+=(const JoinedNorm& other) {
    value = std::isnan(value + other.value) ? value + other.value : std::hypot(value, other.value);
    return *this;
  }
};

/// With each block's rows sorted, and their repeats added up.
template <class T>
Blocks<T> sorted_blocks(const SparseMatrix<T>& matrix) {
  Blocks<T> a = blocks_of(matrix);
  a.local = derive_sorted(a.local).matrix;
  if (a.off_rank) a.off_rank = derive_sorted(a.off_rank).matrix;
  return a;
}

template <class T>
SharedStorage<double> moduli_of(const SharedStorage<T>& block) {
  if (!block) return nullptr;
  Vector<double> values(block->context(), block->columns().size());
  generate(block->backend(), values.size(), values.device_overwrite().data(),
           ModulusOfValue<Native<T>>{block->csr(block->read_values()).values});
  return block->with_values(std::move(values), SparseFormat::csr);
}

/// ‖form(|A|) 1‖∞, in double precision.
template <class T>
Real<T> largest_sum_of_moduli(const SparseMatrix<T>& matrix, Form form) {
  return ranks_of(matrix.context()).together([&] {
    const Blocks<T> a = sorted_blocks(matrix);
    const SparseMatrix<double> moduli =
        Blocks<double>{a.rows, a.cols, moduli_of(a.local), moduli_of(a.off_rank), a.plan}.matrix();
    Vector<double> ones = moduli.input_vector(form);
    Vector<double> sums = moduli.output_vector(form);
    ones.set(1);
    moduli.multiply(ones, sums, {.form = form});
    return static_cast<Real<T>>(sums.norm_infinity());
  });
}

/// The entries less their reflections. Each position must be listed once, by one rank.
template <class T>
SparseMatrix<T> less_reflections(const RowLayout& layout, GlobalTriplets<T> entries, Reflection reflection) {
  for (Index k = 0, count = std::ssize(entries.values); k < count; ++k) {
    const T value = entries.values[k];
    entries.rows.push_back(entries.columns[k]);
    entries.columns.push_back(entries.rows[k]);
    entries.values.push_back(reflection == Reflection::negated ? value : -value);
    if constexpr (is_complex<T>) {
      if (reflection == Reflection::conjugated) entries.values.back() = -std::conj(value);
    }
  }
  return SparseMatrix<T>::from_triplets(layout, layout, entries.rows, entries.columns, entries.values);
}

/// This rank's part of the measure. Where rows and columns have one layout, the local block is its own
/// reflection, and stays on the device. Collective.
template <class T>
auto measure_asymmetry(const Blocks<T>& a, Reflection reflection) {
  using Kernel = MeasureAsymmetry<Native<T>>;
  typename Kernel::Sum largest;
  GlobalTriplets<T> entries;
  if (a.rows == a.cols) {
    const Timed timed(a.backend(), "sparse symmetry test", {.bytes = 2 * csr_bytes<T>(a.local->pattern())});
    const Buffer<LocalIndex> rows = entry_rows(a.backend(), a.local->pattern());
    largest = reduce(a.backend(), rows.size(),
                     Kernel{a.local->csr(a.local->read_values()), rows.data(), reflection});
  } else {
    entries.append(a, BlockKind::local);
    largest.size = a.local->values().norm_infinity();
  }
  if (!a.off_rank) return largest;
  entries.append(a, BlockKind::off_rank);
  largest += {0, a.off_rank->values().norm_infinity()};
  blocks_of(less_reflections(a.rows, std::move(entries), reflection)).for_each([&](SparseStorage<T>& block) {
    largest += {block.values().norm_infinity(), 0};
  });
  return largest;
}

template <class T>
bool equals_its_reflection(const SparseMatrix<T>& matrix, Reflection reflection, double tolerance) {
  const Communicator& ranks = ranks_of(matrix.context());
  return ranks.together([&] {
    if (!(tolerance >= 0))
      throw InputError(
          fmt::format("the tolerance of a symmetry test is {}, but must be 0 or more", tolerance));
    if (matrix.rows() != matrix.cols()) return false;
    const auto largest = ranks.total(measure_asymmetry(sorted_blocks(matrix), reflection));
    return std::isfinite(largest.size) && largest.difference <= tolerance * largest.size;
  });
}

}  // namespace

template <Scalar T>
Real<T> SparseMatrix<T>::norm() const {
  const Communicator& ranks = ranks_of(context());
  return ranks.together([&] {
    JoinedNorm own;
    sorted_blocks(*this).for_each([&](SparseStorage<T>& block) { own += {block.values().norm()}; });
    return static_cast<Real<T>>(ranks.total(own).value);
  });
}

template <Scalar T>
Real<T> SparseMatrix<T>::norm_1() const {
  return largest_sum_of_moduli(*this, Form::transposed);
}

template <Scalar T>
Real<T> SparseMatrix<T>::norm_infinity() const {
  return largest_sum_of_moduli(*this, Form::plain);
}

template <Scalar T>
bool SparseMatrix<T>::is_symmetric(Real<T> tolerance) const {
  return equals_its_reflection(*this, Reflection::plain, tolerance);
}

template <Scalar T>
bool SparseMatrix<T>::is_hermitian(Real<T> tolerance) const {
  return equals_its_reflection(*this, Reflection::conjugated, tolerance);
}

template <class T>
bool detail::is_skew_symmetric(const SparseMatrix<T>& matrix) {
  return equals_its_reflection(matrix, Reflection::negated, 0);
}

#define RV_INSTANTIATE(T)                                     \
  template Real<T> SparseMatrix<T>::norm() const;             \
  template Real<T> SparseMatrix<T>::norm_1() const;           \
  template Real<T> SparseMatrix<T>::norm_infinity() const;    \
  template bool SparseMatrix<T>::is_symmetric(Real<T>) const; \
  template bool SparseMatrix<T>::is_hermitian(Real<T>) const; \
  template bool detail::is_skew_symmetric(const SparseMatrix<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
