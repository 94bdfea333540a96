#include "factor/rank_factors.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>

#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

std::vector<Index> consecutive(Index first, Index count) {
  std::vector<Index> indices(count);
  std::iota(indices.begin(), indices.end(), first);
  return indices;
}

DerivedMatrix<Number> on_first_rank(const SparseMatrix<Number>& matrix) {
  const IndexList all(matrix.context(), consecutive(0, matrix.context().rank() == 0 ? matrix.rows() : 0));
  return submatrix(matrix, all, all);
}

Scatter<Number> between(const RowLayout& from, const RowLayout& to) {
  const std::vector<Index> own = consecutive(from.first_row(), from.local_rows());
  return {from, own, to, own};
}

}  // namespace

RankFactors::Gathered::Gathered(const SparseMatrix<Number>& whole)
    : matrix(on_first_rank(whole)),
      scatter(between(whole.row_layout(), matrix.row_layout())),
      b(matrix.row_layout()),
      x(matrix.row_layout()) {}

RankFactors::RankFactors(MPI_Comm ranks, const SparseMatrix<Number>& matrix, FactorPlan plan)
    : ranks_(ranks), matrix_(matrix), plan_(std::move(plan)) {
  if (!(matrix.row_layout() == matrix.column_layout()))
    throw InputError("factors need a square matrix, whose rows and columns are shared out alike");
  if (plan_.is_complete() && matrix.context().ranks() > 1) gathered_.emplace(matrix);
  each_on_its_own(ranks_, [&] {
    try {
      analyse();
    } catch (const FactorisationError&) {  // NOLINT(*-empty-catch): the numeric step may have other values.
    }
  });
}

void RankFactors::analyse() {
  const SparseMatrix<Number> block = gathered_ ? gathered_->matrix.local_block() : matrix_.local_block();
  if (block.rows() > 0) own_.emplace(block, plan_.kind, plan_.options);
}

void RankFactors::factor() {
  size_ = {};
  inertia_.reset();
  summary_.reset();
  if (gathered_) gathered_->matrix.refresh();
  each_on_its_own(ranks_, [&] {
    try {
      if (!own_) analyse();
      if (own_) own_->factor();
    } catch (const FactorisationError& error) {
      const Index first_row = gathered_ ? 0 : matrix_.row_layout().first_row();
      if (first_row == 0) throw;
      throw FactorisationError("in the block from row " + std::to_string(first_row) + ", " + error.what(),
                               error.cause(), first_row + error.column());
    }
  });
  record_readings();
}

void RankFactors::record_readings() {
  const Index entries = own_ ? own_->entries() : 0;
  size_ = {entries, reduced(ranks_, entries, MPI_MAX), reduced(ranks_, entries, MPI_SUM), matrix_.entries()};
  shift_ = own_ ? own_->shift() : 0;
  if (own_) summary_ = own_->summary();
  const std::optional<Inertia> found = summary_ ? summary_->inertia : std::nullopt;
  if (!on_any_rank(ranks_, found.has_value())) return;
  const Inertia own = found.value_or(Inertia{});
  inertia_ = Inertia{reduced(ranks_, own.positive, MPI_SUM), reduced(ranks_, own.negative, MPI_SUM)};
}

/// The others would wait for a rank that has failed.
template <class Operand>
void RankFactors::solve_own(const Operand& b, Operand& x, Form form) {
  each_on_its_own(ranks_, [&] {
    if (own_) own_->solve(b.local(), x.local(), form);
  });
}

void RankFactors::solve(const Vector<Number>& b, Vector<Number>& x, Form form) {
  if (!gathered_) return solve_own(b, x, form);
  gathered_->scatter.forward(b, gathered_->b);
  solve_own(gathered_->b, gathered_->x, form);
  gathered_->scatter.reverse(gathered_->x, x);
}

/// The first rank holds only a few columns at a time.
void RankFactors::solve(const DenseMatrix<Number>& b, DenseMatrix<Number>& x, Form form) {
  if (!gathered_) return solve_own(b, x, form);
  constexpr Index batch = 32;
  for (Index first = 0; first < b.cols(); first += batch) {
    const Index count = std::min(batch, b.cols() - first);
    DenseMatrix<Number> given(gathered_->b.row_layout(), count);
    DenseMatrix<Number> found(gathered_->b.row_layout(), count);
    for (Index j = 0; j < count; ++j) gathered_->scatter.forward(b.column(first + j), given.column(j));
    solve_own(given, found, form);
    for (Index j = 0; j < count; ++j) gathered_->scatter.reverse(found.column(j), x.column(first + j));
  }
}

std::string RankFactors::view() const {
  std::ostringstream text;
  text << "factors: " << to_string(plan_.kind);
  if (matrix_.context().ranks() > 1)
    text << (gathered_ ? ", gathered on the first rank" : ", of each rank's own block");
  text << "\n";
  if (summary_) text << "operations: " << summary_->operations << "\n";
  if (shift_ != 0) text << "shifted by " << shift_ << " times the diagonal\n";
  if (inertia_)
    text << "inertia: " << inertia_->positive << " positive, " << inertia_->negative << " negative\n";
  return text.str();
}

}  // namespace resolvent::petsc
