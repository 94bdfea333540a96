#include "operands/value_tracker.hpp"

#include <petsc/private/petscimpl.h>  // Older releases declare PetscObjectStateGet() only here.

#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "operands/matrix_types.hpp"
#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

/// Each step is one-to-one in both arguments, so a change to one word always shows. The rotation keeps two
/// changes of sign from cancelling.
std::uint64_t mixed(std::uint64_t sum, std::uint64_t word) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return std::rotl((sum ^ word) * golden_ratio, 29);
}

/// Its lanes are independent, so it runs at the speed of the memory.
std::uint64_t checksum_of(std::span<const PetscScalar> values) {
  using Lanes = std::array<std::uint64_t, 8>;
  Lanes sums{};
  const auto add = [&](const std::byte* from, std::size_t size) {
    Lanes words{};
    std::memcpy(words.data(), from, size);
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] = mixed(sums[lane], words[lane]);
  };
  std::span<const std::byte> rest = std::as_bytes(values);
  for (; rest.size() >= sizeof(Lanes); rest = rest.subspan(sizeof(Lanes))) add(rest.data(), sizeof(Lanes));
  if (!rest.empty()) add(rest.data(), rest.size());
  std::uint64_t total = 0;
  for (const std::uint64_t sum : sums) total = mixed(total, sum);
  return total;
}

/// Of the values and their address. Values on a GPU are left there: PETSc's own products would not see an
/// uncounted change either.
std::uint64_t checksum_of_block(Mat block) {
  if (block == nullptr || !has_type(block, MATSEQAIJ)) return 0;
  MatInfo info;
  check(MatGetInfo(block, MAT_LOCAL, &info));
  const PetscScalar* values = get(MatSeqAIJGetArrayRead, block);
  const std::uint64_t checksum = mixed(checksum_of({values, static_cast<std::size_t>(info.nz_used)}),
                                       reinterpret_cast<std::uintptr_t>(values));
  check(MatSeqAIJRestoreArrayRead(block, &values));
  return checksum;
}

/// A program may also write to a parallel matrix's blocks, on some ranks only.
PetscObjectState changes_to(Mat matrix) {
  const Blocks blocks = has_row_blocks(matrix) ? blocks_of(matrix) : Blocks{};
  return state_of(matrix) + state_of(blocks.local) + state_of(blocks.off_rank);
}

}  // namespace

PetscObjectState state_of(Mat matrix) {
  PetscObjectState state = 0;
  if (matrix != nullptr) check(PetscObjectStateGet(as_object(matrix), &state));
  return state;
}

std::uint64_t ValueTracker::checksum_of_product(Mat matrix) {
  if (get(PetscObjectGetId, as_object(matrix)) != seen_.id || !probe_) {
    Vec input = nullptr;
    Vec output = nullptr;
    check(MatCreateVecs(matrix, &input, &output));
    probe_.reset(input);
    product_.reset(output);
    check(VecSetRandom(input, nullptr));
  }
  check(MatMult(matrix, probe_.get(), product_.get()));
  const PetscScalar* entries = get(VecGetArrayRead, product_.get());
  const std::uint64_t checksum =
      checksum_of({entries, static_cast<std::size_t>(get(VecGetLocalSize, product_.get()))});
  check(VecRestoreArrayRead(product_.get(), &entries));
  return checksum;
}

bool ValueTracker::has_changed_here(Mat matrix) {  // NOLINT(*-no-recursion): a NEST may hold others.
  Signature now{get(PetscObjectGetId, as_object(matrix)), changes_to(matrix)};
  const std::vector<Mat> inner = matrices_in(matrix);
  bool has_new_part = inner.size() != inner_.size();
  inner_.resize(inner.size());
  for (std::size_t k = 0; k < inner.size(); ++k) has_new_part |= inner_[k].has_changed_here(inner[k]);
  if (is_aij(matrix)) {
    const Blocks blocks = blocks_of(matrix);
    now.checksum = mixed(checksum_of_block(blocks.local), checksum_of_block(blocks.off_rank));
    probe_.reset();
  } else if (inner.empty()) {
    now.checksum = checksum_of_product(matrix);
  }
  return std::exchange(seen_, now) != now || has_new_part;
}

bool ValueTracker::has_changed(Mat matrix) { return on_any_rank(ranks_of(matrix), has_changed_here(matrix)); }

void ValueTracker::overlook_count(Mat matrix) {  // NOLINT(*-no-recursion)
  seen_.state = changes_to(matrix);
  const std::vector<Mat> inner = matrices_in(matrix);
  if (inner.size() != inner_.size()) return;
  for (std::size_t k = 0; k < inner.size(); ++k) inner_[k].overlook_count(inner[k]);
}

}  // namespace resolvent::petsc
