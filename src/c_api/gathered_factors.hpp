#pragma once

#include <cstring>
#include <numeric>

#include "c_api/context.hpp"
#include "resolvent/exchange.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent::c_api {

/// Complete factors on the first rank, which holds a copy of a distributed matrix. Every call is collective,
/// and gives all ranks the same.
template <class T>
class GatheredFactors {
 public:
  /// `changes` counts the changes of the matrix's values.
  GatheredFactors(resolvent_context owner, const SparseMatrix<T>& matrix,
                  std::shared_ptr<const Index> changes, Preconditioner kind, const FactorOptions& options)
      : owner_(std::move(owner)), changes_(std::move(changes)), gathered_at_(*changes_) {
    if (owner_.context.is_distributed()) {
      const IndexList rows = all_on_first_rank(matrix.rows());
      gathered_.emplace(submatrix(matrix, rows, all_on_first_rank(matrix.cols())));
    }
    owner_.together([&] {
      if (owner_.context.rank() != 0) return;
      factors_.emplace(gathered_ ? gathered_->local_block() : matrix.local_block(), kind, options);
    });
  }

  void factor() {
    with_current([&](SparseFactorisation<T>& factors) {
      factors.factor();
      owner_.context.wait();
    });
  }

  void solve(const DenseMatrix<T>& b, DenseMatrix<T>& x, Form form) {
    if (!gathered_) return with_current([&](SparseFactorisation<T>& factors) { factors.solve(b, x, form); });
    const DenseMatrix<T> whole_b = collect(b, 0);
    DenseMatrix<T> whole_x(gathered_->row_layout(), b.cols());
    with_current([&](SparseFactorisation<T>& factors) { factors.solve(whole_b, whole_x.local(), form); });
    x.copy_from(redistribute(whole_x, x.row_layout()));
  }

  FactorSummary summary() {
    return shared_result([](SparseFactorisation<T>& factors) { return factors.summary().value(); });
  }

  LogDeterminant<T> log_determinant() {
    return shared_result([](SparseFactorisation<T>& factors) { return factors.log_determinant(); });
  }

 private:
  IndexList all_on_first_rank(Index count) const {
    return owner_.together([&] {
      std::vector<Index> indices(owner_.context.rank() == 0 ? count : 0);
      std::iota(indices.begin(), indices.end(), Index{0});
      return IndexList(owner_.context, indices);
    });
  }

  /// Runs the work on the first rank, once that has the matrix's present values.
  void with_current(const std::function<void(SparseFactorisation<T>&)>& work) {
    if (gathered_ && gathered_at_ != *changes_) gathered_->refresh();
    gathered_at_ = *changes_;
    owner_.together([&] {
      if (factors_) work(*factors_);
    });
  }

  template <class Find>
  auto shared_result(Find find) {
    std::invoke_result_t<Find, SparseFactorisation<T>&> result{};
    static_assert(std::is_trivially_copyable_v<decltype(result)>);
    with_current([&](SparseFactorisation<T>& factors) { result = find(factors); });
    std::vector<char> bytes(sizeof result);
    std::memcpy(bytes.data(), &result, sizeof result);
    owner_.together([&] { owner_.ranks->broadcast(bytes); });
    std::memcpy(static_cast<void*>(&result), bytes.data(), sizeof result);
    return result;
  }

  resolvent_context owner_;
  std::shared_ptr<const Index> changes_;
  Index gathered_at_;
  std::optional<DerivedMatrix<T>> gathered_;
  std::optional<SparseFactorisation<T>> factors_;
};

}  // namespace resolvent::c_api
