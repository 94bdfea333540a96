#include "operands/matrix_types.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/ranks.hpp"

#if PETSC_VERSION_LT(3, 26, 0)
// Some of these releases have it in their library, but not in their headers.
PETSC_EXTERN PetscErrorCode MatMPISELLGetSeqSELL(Mat, Mat*, Mat*, const PetscInt*[]);
#endif

namespace resolvent::petsc {

namespace {

std::string_view type_name_of(Mat matrix) {
  const char* type = get(MatGetType, matrix);
  return type != nullptr ? type : "";
}

/// PETSc names a subtype by adding to its parent's name.
bool derives_from(Mat matrix, std::string_view type) { return type_name_of(matrix).starts_with(type); }

/// The name of a type holds that of its format, as `mpisbaij` and `seqdensecuda` do.
bool has_format(Mat matrix, std::string_view format) {
  return type_name_of(matrix).find(format) != std::string_view::npos;
}

/// Row after row, with null for a block of zeros.
std::vector<Mat> blocks_of_nest(Mat nest) {
  PetscInt rows = 0;
  PetscInt cols = 0;
  Mat** blocks = nullptr;
  check(MatNestGetSubMats(nest, &rows, &cols, &blocks));
  std::vector<Mat> all;
  for (PetscInt row = 0; row < rows; ++row) all.insert(all.end(), blocks[row], blocks[row] + cols);
  return all;
}

/// The matrix whose transpose or adjoint this one applies, or null.
Mat transposed_in(Mat matrix) {
  if (has_type(matrix, MATTRANSPOSEVIRTUAL)) return get(MatTransposeGetMat, matrix);
  return has_type(matrix, MATHERMITIANTRANSPOSEVIRTUAL) ? get(MatHermitianTransposeGetMat, matrix) : nullptr;
}

Owned<Mat> converted(Mat source) {
  Mat copy = nullptr;
  check(MatConvert(source, MATAIJ, MAT_INITIAL_MATRIX, &copy));
  return Owned<Mat>(copy);
}

/// PETSc joins the blocks of a NEST only if they give their whole rows, which not all types do.
Owned<Mat> as_aij(Mat source) {  // NOLINT(*-no-recursion): a NEST may hold others.
  if (!has_type(source, MATNEST)) return converted(source);
  std::vector<Mat> blocks = blocks_of_nest(source);
  std::vector<Owned<Mat>> copies;
  for (Mat& block : blocks) {
    const bool is_ready =
        block == nullptr || is_aij(block) || has_type(block, MATSEQBAIJ) || has_type(block, MATMPIBAIJ);
    if (!is_ready) block = copies.emplace_back(as_aij(block)).get();
  }
  const NestParts parts = parts_of(source);
  Mat made = nullptr;
  check(MatCreateNest(ranks_of(source), static_cast<PetscInt>(parts.rows.size()), parts.rows.data(),
                      static_cast<PetscInt>(parts.columns.size()), parts.columns.data(), blocks.data(),
                      &made));
  const Owned<Mat> nest(made);
  return converted(made);
}

}  // namespace

bool is_aij(Mat matrix) { return derives_from(matrix, MATSEQAIJ) || derives_from(matrix, MATMPIAIJ); }

bool has_entries(Mat matrix) {  // NOLINT(*-no-recursion)
  constexpr std::array<std::string_view, 5> formats{"aij", "sell", "dense", "diagonal", "hypre"};
  if (std::ranges::any_of(formats, [&](std::string_view format) { return has_format(matrix, format); }))
    return true;
  if (Mat inner = transposed_in(matrix)) return is_aij(inner);
  if (!has_type(matrix, MATNEST)) return has_type(matrix, MATIS);
  for (Mat block : blocks_of_nest(matrix)) {  // NOLINT(*-use-anyofallof)
    if (block != nullptr && !has_entries(block)) return false;
  }
  return true;
}

std::vector<Mat> matrices_in(Mat matrix) {
  if (Mat inner = transposed_in(matrix)) return {inner};
  std::vector<Mat> blocks = has_type(matrix, MATNEST) ? blocks_of_nest(matrix) : std::vector<Mat>();
  std::erase(blocks, nullptr);
  return blocks;
}

bool has_row_blocks(Mat matrix) {
  return is_aij(matrix) || std::ranges::any_of(std::array{MATSEQBAIJ, MATMPIBAIJ, MATSEQSELL, MATMPISELL},
                                               [&](const char* type) { return has_type(matrix, type); });
}

Blocks blocks_of(Mat matrix) {
  Blocks blocks{matrix};
  if (derives_from(matrix, "seq")) return blocks;
  if (derives_from(matrix, MATMPIAIJ)) {
    check(MatMPIAIJGetSeqAIJ(matrix, &blocks.local, &blocks.off_rank, &blocks.ghost_nodes));
  } else if (has_type(matrix, MATMPIBAIJ)) {
    check(MatMPIBAIJGetSeqBAIJ(matrix, &blocks.local, &blocks.off_rank, &blocks.ghost_nodes));
    blocks.node_size = get(MatGetBlockSize, matrix);
  } else if (has_type(matrix, MATMPISELL)) {
    check(MatMPISELLGetSeqSELL(matrix, &blocks.local, &blocks.off_rank, &blocks.ghost_nodes));
  }
  return blocks.off_rank != nullptr && size_of(ranks_of(matrix)) > 1 ? blocks : Blocks{blocks.local};
}

std::vector<PetscInt> ghost_columns_of(const Blocks& blocks) {
  PetscInt count = 0;
  check(MatGetSize(blocks.off_rank, nullptr, &count));
  std::vector<PetscInt> columns(count);
  for (PetscInt k = 0; k < count; ++k)
    columns[k] = blocks.ghost_nodes[k / blocks.node_size] * blocks.node_size + k % blocks.node_size;
  return columns;
}

NestParts parts_of(Mat nest) {
  PetscInt rows = 0;
  PetscInt cols = 0;
  check(MatNestGetSize(nest, &rows, &cols));
  NestParts parts{std::vector<IS>(rows), std::vector<IS>(cols)};
  check(MatNestGetISs(nest, parts.rows.data(), parts.columns.data()));
  return parts;
}

/// Only SBAIJ counts every change to what becomes the copy's pattern. A dense matrix's zeros are left out,
/// for instance.
Mat AijCopy::update(Mat source) {
  const PetscObjectId id = get(PetscObjectGetId, as_object(source));
  const PetscObjectState pattern_state = get(MatGetNonzeroState, source);
  if (!on_any_rank(ranks_of(source), !is_reusable_ || id != source_id_ || pattern_state != pattern_state_)) {
    Mat copy = copy_.get();
    check(MatConvert(source, MATAIJ, MAT_REUSE_MATRIX, &copy));
    return copy;
  }
  *this = {};
  copy_ = as_aij(source);
  source_id_ = id;
  pattern_state_ = pattern_state;
  is_reusable_ = has_format(source, "sbaij");
  return copy_.get();
}

}  // namespace resolvent::petsc
