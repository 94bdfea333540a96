#include "sparse/split/split_matrix.hpp"

#include "sparse/split/split_operator.hpp"

namespace resolvent::detail {

template <class T>
SplitMatrix<T>::SplitMatrix(const RowLayout& rows, SharedStorage<T> local, SharedStorage<T> off_rank,
                            std::shared_ptr<const HaloPlan> plan)
    : rows_(rows),
      local_(std::move(local)),
      off_rank_(std::move(off_rank)),
      plan_(std::move(plan)),
      entries_(ranks().total(local_->columns().size() + off_rank_->columns().size())) {}

template <class T>
SplitMatrix<T>::~SplitMatrix() = default;

/// The off-rank block is small and ragged, which no padded format suits.
template <class T>
SharedSplit<T> SplitMatrix<T>::in_format(SparseFormat format) const {
  auto other = std::make_shared<SplitMatrix>(rows_, local_->with_values(shared(local_->values()), format),
                                             off_rank_, plan_);
  other->derivation = derivation;
  return other;
}

template <class T>
SplitOperator<T>& SplitMatrix<T>::product(Form form) {
  std::unique_ptr<SplitOperator<T>>& kept = products_.at(static_cast<std::size_t>(form));
  if (!kept) kept = std::make_unique<SplitOperator<T>>(*this, form);
  return *kept;
}

#define RV_INSTANTIATE(T) template class SplitMatrix<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
