#include "compose/auxiliary/decoupling.hpp"

#include <fmt/core.h>

#include "compose/auxiliary/auxiliary_solver.hpp"
#include "core/launch.hpp"
#include "precondition/pbjacobi.hpp"

namespace resolvent::detail {

namespace {

/// A's diagonal blocks, and how its other entries balance them.
template <class T>
class CellBlocks {
 public:
  using V = Native<T>;

  CellBlocks(MatrixSource<T>& matrix, int size)
      : matrix_(matrix),
        rows_(matrix.row_layout().local_rows()),
        size_(size),
        entries_(matrix.backend(), rows_ * size) {
    entries_.zero();
    for_each(matrix.backend(), rows_,
             ListCellBlocks<V>{matrix.blocks()->local, {entries_.data(), rows_, size}});
  }

  Columns<const V> view() const { return {entries_.data(), rows_, size_}; }

  /// From 0, if the unknown's entries add up to zero in each row, to 1.
  double row_imbalance(int unknown) const {
    const Buffer<V> indicator(matrix_.backend(), rows_);
    const Buffer<V> sums(matrix_.backend(), rows_);
    generate(matrix_.backend(), rows_, indicator.data(), Indicator<V>{{size_, unknown}});
    matrix_.exact().apply({indicator.data()}, {sums.data()}, {});
    return mean_of({{size_, unknown}, view(), {sums.data()}, false});
  }

  /// The same for its columns, one equation at a time.
  double column_imbalance(int unknown, Columns<const V> sums) const {
    return mean_of({{size_, unknown}, view(), sums, true});
  }

  /// Column k has the sums of A's columns over equation k of each cell.
  DenseMatrix<T> column_sums() const {
    DenseMatrix<T> indicators(matrix_.row_layout(), size_);
    for (int equation = 0; equation < size_; ++equation) {
      generate(matrix_.backend(), rows_, native_data(indicators.column(equation).device_overwrite()),
               Indicator<V>{{size_, equation}});
    }
    DenseMatrix<T> sums(matrix_.column_layout(), size_);
    matrix_.handle().multiply(indicators, sums, {.left = Form::transposed});
    return sums;
  }

 private:
  double mean_of(const AddImbalances<V>& kernel) const {
    return matrix_.ranks().total(reduce(matrix_.backend(), rows_, kernel)) /
           static_cast<double>(std::max<Index>(matrix_.rows(), 1));
  }

  MatrixSource<T>& matrix_;
  Index rows_;
  int size_;
  Buffer<V> entries_;
};

struct PressureCandidate {
  PlaceInCell place;
  double imbalance;
};

/// The first of the unknowns with the least imbalance.
template <class T>
PressureCandidate best_balanced(MatrixSource<T>& matrix, int size) {
  const CellBlocks<T> blocks(matrix, size);
  PressureCandidate best{{size, 0}, blocks.row_imbalance(0)};
  for (int unknown = 1; unknown < size; ++unknown) {
    if (const double imbalance = blocks.row_imbalance(unknown); imbalance < best.imbalance)
      best = {{size, unknown}, imbalance};
  }
  return best;
}

/// For blocks that are not stored in full. It is 1 unless some unknown balances far better than all do
/// together.
template <class T>
int best_balanced_size(MatrixSource<T>& matrix) {
  constexpr double clear_gain = 0.75;
  PressureCandidate best = best_balanced(matrix, 1);
  for (int size = 2; size <= RefuteBlockSizes::largest; ++size) {
    if (matrix.ranks().any(matrix.row_layout().local_rows() % size != 0)) continue;
    if (const auto other = best_balanced(matrix, size); other.imbalance < clear_gain * best.imbalance)
      best = other;
  }
  return best.place.size;
}

}  // namespace

template <class T>
int find_cell_size(MatrixSource<T>& matrix) {
  const int size = block_size_for(matrix.backend(), matrix.ranks(), matrix.blocks()->local, std::nullopt);
  return size > 1 ? size : best_balanced_size(matrix);
}

template <class T>
PlaceInCell find_pressure(MatrixSource<T>& matrix, std::optional<Index> size, std::optional<Index> index,
                          const std::string& prefix) {
  const int found = size ? block_size_for(matrix.backend(), matrix.ranks(), matrix.blocks()->local, size)
                         : find_cell_size(matrix);
  if (found == 1) {
    throw InputError(fmt::format(
        "-{0}pc_type cpr needs two or more unknowns in each cell, numbered cell after cell, but {1}; "
        "give their number as -{0}mat_block_size, or for one unknown try -{0}pc_type gamg",
        prefix, size ? "the block size is 1" : "the matrix shows no such blocks"));
  }
  if (!index) return best_balanced(matrix, found).place;
  if (*index >= found) {
    throw InputError(fmt::format("-{}pc_cpr_pressure_index is {}, but a cell has {} unknowns, counted from 0",
                                 prefix, *index, found));
  }
  return {found, static_cast<int>(*index)};
}

template <class T>
Decoupling weigh_equations(MatrixSource<T>& matrix, PlaceInCell pressure, std::optional<Decoupling> named,
                           Native<T>* weights) {
  using V = Native<T>;
  Backend& backend = matrix.backend();
  const Index rows = matrix.row_layout().local_rows();
  if (named == Decoupling::sum) {
    generate(backend, rows, weights, Indicator<V>{{1, 0}});
    return Decoupling::sum;
  }

  const CellBlocks<T> blocks(matrix, pressure.size);
  const auto weigh = [&](Columns<const V> column_sums) {
    const Buffer<V> work(backend, rows * pressure.size);
    for_each(backend, rows / pressure.size,
             WeighEquations<V>{pressure, blocks.view(), column_sums, work.data(), weights});
  };
  if (named != Decoupling::quasi_impes) {
    // Fluxes cancel in the pressure's columns as they do in its rows, unless each cell has scaled its
    // equations.
    constexpr double tolerated_excess = 0.01;
    const DenseMatrix<T> sums = blocks.column_sums();
    const auto guard = sums.device_read();
    const Columns<const V> columns{native_data(guard), rows, pressure.size};
    if (named || blocks.column_imbalance(pressure.index, columns) <=
                     blocks.row_imbalance(pressure.index) + tolerated_excess) {
      weigh(columns);
      return Decoupling::true_impes;
    }
  }
  weigh({});
  return Decoupling::quasi_impes;
}

#define RV_INSTANTIATE(T)                                                                          \
  template int find_cell_size(MatrixSource<T>&);                                                   \
  template PlaceInCell find_pressure(MatrixSource<T>&, std::optional<Index>, std::optional<Index>, \
                                     const std::string&);                                          \
  template Decoupling weigh_equations(MatrixSource<T>&, PlaceInCell, std::optional<Decoupling>, Native<T>*);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
