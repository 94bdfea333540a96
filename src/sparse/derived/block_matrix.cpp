// A matrix from its blocks: Σᵢ Rᵢᵀ Σⱼ Aᵢⱼ Rⱼ, where Rⱼ picks the unknowns of field j.

#include "resolvent/block_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "core/scalar.hpp"
#include "resolvent/error.hpp"

namespace resolvent {

namespace {

template <class T>
using BlockRows = std::vector<std::vector<const SparseMatrix<T>*>>;

/// Field k's is that of the rows in row k of the blocks, and of the columns in column k.
template <class T>
std::vector<RowLayout> field_layouts(const BlockRows<T>& blocks) {
  const auto is_present = [](const SparseMatrix<T>* block) { return block != nullptr; };
  std::vector<RowLayout> layouts;
  for (const auto& row : blocks) {
    if (row.size() != blocks.size()) {
      throw InputError(fmt::format("block_matrix: there are {} rows of blocks, but row {} has {} blocks",
                                   blocks.size(), layouts.size(), row.size()));
    }
    const auto found = std::ranges::find_if(row, is_present);
    if (found == row.end())
      throw InputError(fmt::format("block_matrix: row {} has no block", layouts.size()));
    layouts.push_back((*found)->row_layout());
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    for (std::size_t j = 0; j < blocks.size(); ++j) {
      const SparseMatrix<T>* block = blocks[i][j];
      if (block == nullptr) continue;
      if (block->rows() != layouts[i].rows() || block->cols() != layouts[j].rows()) {
        throw InputError(fmt::format("block_matrix: block ({}, {}) is {} × {}, but must be {} × {}", i, j,
                                     block->rows(), block->cols(), layouts[i].rows(), layouts[j].rows()));
      }
      if (block->context() != layouts[0].context() || block->row_layout() != layouts[i] ||
          block->column_layout() != layouts[j]) {
        throw InputError(fmt::format(
            "block_matrix: block ({}, {}) differs from the others in its context, or in how ranks share it",
            i, j));
      }
    }
  }
  return layouts;
}

template <class T>
SparseMatrix<T> restriction_to(const Field& field, const RowLayout& part, const RowLayout& whole) {
  std::vector<Index> offsets(field.unknowns.size() + 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  return SparseMatrix<T>::from_csr(part, whole, offsets, field.unknowns,
                                   std::vector<T>(field.unknowns.size(), 1));
}

template <class T>
void add_term(std::optional<DerivedMatrix<T>>& sum, DerivedMatrix<T> term) {
  sum.emplace(sum ? add<T>(1, *sum, 1, term) : std::move(term));
}

}  // namespace

template <Scalar T>
BlockMatrix<T> block_matrix(const BlockRows<T>& blocks) {
  if (blocks.empty()) throw InputError("block_matrix: there are no blocks");
  const std::vector<RowLayout> layouts = field_layouts(blocks);
  Index own_rows = 0;
  for (const RowLayout& layout : layouts) own_rows += layout.local_rows();
  const RowLayout whole = RowLayout::from_local_rows(layouts.front().context(), own_rows);

  std::vector<Field> fields;
  std::vector<SparseMatrix<T>> restrictions;
  for (Index next = whole.first_row(); const RowLayout& layout : layouts) {
    Field& field = fields.emplace_back(Field{"", std::vector<Index>(layout.local_rows())});
    std::iota(field.unknowns.begin(), field.unknowns.end(), next);
    next += layout.local_rows();
    restrictions.push_back(restriction_to<T>(field, layout, whole));
  }
  std::optional<DerivedMatrix<T>> matrix;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    std::optional<DerivedMatrix<T>> row;
    for (std::size_t j = 0; j < blocks.size(); ++j) {
      if (blocks[i][j] != nullptr) add_term(row, multiply(*blocks[i][j], restrictions[j]));
    }
    add_term(matrix, multiply<T>(transpose(restrictions[i]), row.value()));
  }
  return {std::move(matrix.value()), std::move(fields)};
}

#define RV_INSTANTIATE(T) template BlockMatrix<T> block_matrix(const BlockRows<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
