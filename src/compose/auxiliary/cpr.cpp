// The constrained pressure residual method (Wallis, 1983), for fully implicit flow in porous media. W
// combines each cell's equations into one, and P puts a pressure into each cell. With B for the inverse of W
// A P, and a smoother S for the whole system,
//
//   M⁻¹ = P B W + S (I − A P B W).

#include <fmt/core.h>

#include <array>

#include "compose/auxiliary/auxiliary_solver.hpp"
#include "compose/auxiliary/decoupling.hpp"
#include "core/launch.hpp"
#include "operator/column_kernels.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::detail {

namespace {

constexpr Option decoupling_option{
    "-pc_cpr_decoupling", "true_impes|quasi_impes|sum",
    "how a cell's equations are combined (true_impes if they are in conservative form, else quasi_impes)"};
constexpr Option pressure_index_option{
    "-pc_cpr_pressure_index", "COUNT",
    "which of a cell's unknowns is the pressure, counted from 0 (found from the values)"};
constexpr std::array cpr_options{decoupling_option, pressure_index_option};
constexpr std::array cpr_prefixes{
    Option{"-cpr_pressure_", "", "the solver for the pressure (preonly with gamg)"},
    Option{"-cpr_smoother_", "", "the solver that follows it, on the whole system (preonly with bilu)"}};

std::optional<Index> pressure_index_of(const SolverOptions& options) {
  if (!pressure_index_option.is_given(options)) return std::nullopt;
  return pressure_index_option.in(options).count();
}

std::optional<Decoupling> decoupling_of(const SolverOptions& options) {
  if (!decoupling_option.is_given(options)) return std::nullopt;
  return static_cast<Decoupling>(decoupling_option.in(options).choice());
}

template <class V>
class TwoStages final : public Operator<V> {
 public:
  /// For M⁻ᴴ = Sᴴ + WᴴBᴴ(Pᴴ − (A P)ᴴSᴴ), each operator is the adjoint.
  struct Parts {
    const Operator<V>& pressure_columns;  ///< A P
    ChildInverse<V> pressure_solver;
    ChildInverse<V> smoother;
    const V* weights;    ///< W's entries.
    const V* indicator;  ///< P's.
    int size;
    bool is_adjoint;
  };

  TwoStages(Parts parts, Index rows, int columns)
      : Operator<V>(parts.pressure_columns.backend(), parts.pressure_columns.ranks(), rows),
        parts_(std::move(parts)),
        cells_(rows / parts_.size),
        residual_(this->backend(), parts_.is_adjoint ? 0 : rows * columns),
        on_cells_(this->backend(), 2 * cells_ * columns) {}

  void apply(Columns<const V> b, Columns<V> x, StopFlags stopped) const override {
    Backend& backend = this->backend();
    const Index rows = this->rows();
    const Columns<V> cell_b{on_cells_.data(), cells_, x.count};
    const Columns<V> cell_x{on_cells_.data() + on_cells_.size() / 2, cells_, x.count};
    const auto grid = [&](Index n) {
      return Grid{grid_of_tiles(backend, n, generate_batch<V>).teams, x.count};
    };
    const auto solve_for_pressure = [&](const V* weights, Columns<const V> subtracted) {
      launch_teams(backend, grid(cells_),
                   CombineInCells<V>{cells_, parts_.size, weights, b, subtracted, cell_b, stopped});
      parts_.pressure_solver.apply(backend, cells_, cell_b, cell_x, stopped);
    };

    if (parts_.is_adjoint) {
      parts_.smoother.apply(backend, rows, b, x, stopped);
      parts_.pressure_columns.apply(x, cell_x, stopped);
      solve_for_pressure(parts_.indicator, cell_x);
    } else {
      const Columns<V> residual{residual_.data(), rows, x.count};
      solve_for_pressure(parts_.weights, {});
      find_residuals<V>(parts_.pressure_columns, b, cell_x, residual, stopped);
      parts_.smoother.apply(backend, rows, residual, x, stopped);
    }
    const V* spread = parts_.is_adjoint ? parts_.weights : parts_.indicator;
    launch_teams(backend, grid(rows), SpreadOverCells<V>{rows, parts_.size, spread, cell_x, x, stopped});
  }

  int launches() const override {
    return parts_.pressure_columns.launches() + parts_.pressure_solver.launches() +
           parts_.smoother.launches() + 3;
  }
  bool can_be_captured() const override {
    return parts_.pressure_solver.can_be_captured() && parts_.smoother.can_be_captured();
  }

 private:
  Parts parts_;
  Index cells_;
  Buffer<V> residual_;
  Buffer<V> on_cells_;
};

/// A matrix between cells and their unknowns, in either direction, with an entry of zero for each unknown.
template <class T>
SparseMatrix<T> between_cells_and_unknowns(const RowLayout& rows, const RowLayout& cols, int per_row,
                                           int per_column) {
  const Context context = rows.context().local();
  Backend& backend = backend_of(context);
  const Index entries = rows.local_rows() * per_row;
  Array<Index> offsets(context, rows.local_rows() + 1);
  Array<LocalIndex> columns(context, entries);
  generate(backend, offsets.size(), offsets.device_overwrite().data(), Multiples<Index>{per_row, 1});
  generate(backend, entries, columns.device_overwrite().data(), Multiples<LocalIndex>{1, per_column});
  SparseMatrix<T> local = handle_on(std::make_shared<SparseStorage<T>>(
      cols.local_rows(), std::move(offsets), std::move(columns), Vector<T>(context, entries)));
  if (!rows.context().is_distributed()) return local;
  return SparseMatrix<T>::from_blocks(rows, cols, local, local.off_rank_block(), std::vector<Index>{});
}

template <class T>
class ConstrainedPressureResidual final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit ConstrainedPressureResidual(const NodeInputs<T>& inputs)
      : inputs_(inputs), matrix_(*inputs.matrix) {}

  void follow_values() override {
    const bool was_whole = std::exchange(is_whole_, false);
    was_whole ? refresh() : build();
    kept_products_ = matrix_.ranks().all(columns_source_->follow_values()) || !was_whole;
    columns_source_->packed();
    pressure_solver_->follow_values();
    smoother_->follow_values();
    is_whole_ = true;
  }

  bool updates_in_place() const override {
    return is_whole_ && kept_products_ && pressure_solver_->updates_in_place() &&
           smoother_->updates_in_place();
  }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    return std::make_shared<TwoStages<V>>(
        typename TwoStages<V>::Parts{.pressure_columns = product_of(*columns_source_, orientation, columns),
                                     .pressure_solver = {pressure_solver_->inverse(orientation, columns)},
                                     .smoother = {smoother_->inverse(orientation, columns)},
                                     .weights = native_data(values_of(*combination_).device_read()),
                                     .indicator = native_data(values_of(*injection_).device_read()),
                                     .size = pressure_.size,
                                     .is_adjoint = orientation == Orientation::adjoint},
        matrix_.row_layout().local_rows(), columns);
  }

  std::string remark() const override {
    return is_whole_ ? joined_remarks(pressure_solver_->remark(), smoother_->remark()) : "";
  }

  std::string describe() const override {
    if (!is_whole_) return {};
    return fmt::format("{} unknowns a cell, of which the pressure is number {}; {}\n{}{}", pressure_.size,
                       pressure_.index,
                       split(decoupling_option.values, '|').at(static_cast<std::size_t>(decoupling_)),
                       pressure_solver_->view(), smoother_->view());
  }

 private:
  static Vector<T> values_of(const SparseMatrix<T>& matrix) { return matrix.local_block().values(); }

  void decouple() {
    const Timed timed(matrix_.backend(), "cpr decouple");
    decoupling_ = weigh_equations(matrix_, pressure_, decoupling_of(inputs_.options),
                                  native_data(values_of(*combination_).device_overwrite()));
  }

  void build() {
    const Timed timed(matrix_.backend(), "cpr build");
    pressure_solver_.reset();
    pressure_ = find_pressure(matrix_, inputs_.options.block_size, pressure_index_of(inputs_.options),
                              inputs_.prefix);
    const RowLayout& unknowns = matrix_.row_layout();
    const RowLayout cells =
        RowLayout::from_local_rows(matrix_.context(), unknowns.local_rows() / pressure_.size);
    combination_ = between_cells_and_unknowns<T>(cells, unknowns, pressure_.size, 1);
    injection_ = between_cells_and_unknowns<T>(unknowns, cells, 1, pressure_.size);
    generate(matrix_.backend(), unknowns.local_rows(), native_data(values_of(*injection_).device_overwrite()),
             Indicator<V>{pressure_});
    decouple();
    pressure_columns_.emplace(multiply(matrix_.handle(), *injection_));
    pressure_matrix_.emplace(multiply(*combination_, *pressure_columns_));
    columns_source_ = make_matrix_source<T>(*pressure_columns_);

    std::vector<Branch> branches = inputs_.branches();
    pressure_solver_.emplace(inputs_, branches.front(), *pressure_matrix_);
    Branch& second = branches.back();
    second.options.block_size = second.options.block_size.value_or(pressure_.size);
    smoother_ = make_inner_solver(inputs_.for_child(second));
  }

  void refresh() {
    const Timed timed(matrix_.backend(), "cpr refresh");
    decouple();
    pressure_columns_->refresh();
    pressure_matrix_->refresh();
  }

  NodeInputs<T> inputs_;
  MatrixSource<T>& matrix_;
  PlaceInCell pressure_{};
  Decoupling decoupling_{};
  std::optional<SparseMatrix<T>> combination_;        // W
  std::optional<SparseMatrix<T>> injection_;          // P
  std::optional<DerivedMatrix<T>> pressure_columns_;  // A P
  std::optional<DerivedMatrix<T>> pressure_matrix_;   // W A P
  std::unique_ptr<MatrixSource<T>> columns_source_;
  std::optional<AuxiliarySolver<T>> pressure_solver_;
  OwnedNode<T> smoother_;
  bool is_whole_ = false;  // The last set-up ran to its end.
  bool kept_products_ = true;
};

void validate_cpr(const SolverOptions& options) {
  constexpr Index largest_block = 64;
  require_between(pressure_index_option.name, static_cast<double>(pressure_index_of(options).value_or(0)), 0,
                  options.block_size.value_or(largest_block) - 1);
}

std::vector<Branch> cpr_branches(const SolverOptions& options, Demands demands) {
  return {solver_branch("cpr_pressure_", child_of(options, "cpr_pressure_"), demands, Preconditioner::gamg),
          solver_branch("cpr_smoother_", child_of(options, "cpr_smoother_"), demands, Preconditioner::bilu)};
}

}  // namespace

const PreconditionerType cpr_type{.name = "cpr",
                                  .options = cpr_options,
                                  .prefixes = cpr_prefixes,
                                  .is_implied = true,
                                  .validate = validate_cpr,
                                  .branches = cpr_branches,
                                  .properties = {.reach = Reach::global, .cost = 7, .keeps_symmetry = false},
                                  .make = makers_of<ConstrainedPressureResidual>};

}  // namespace resolvent::detail
