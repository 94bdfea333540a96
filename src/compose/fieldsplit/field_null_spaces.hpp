#pragma once

// What a null space of the whole matrix leaves to its fields. All functions are collective.

#include "compose/fieldsplit/field_blocks.hpp"

namespace resolvent::detail {

template <class V>
struct OwnedNullSpaces {
  std::shared_ptr<Subspace<V>> own;
  std::shared_ptr<Subspace<V>> of_adjoint;

  NullSpaces<V> view() const { return {own.get(), of_adjoint.get()}; }
};

/// Those of a diagonal block: the vectors that vanish in all other fields.
template <class V>
OwnedNullSpaces<V> null_spaces_of_block(NullSpaces<V> whole, const FieldUnknowns& field);

/// Those of the Schur complement: if A (u, p) = 0, then S p = 0.
template <class V>
OwnedNullSpaces<V> null_spaces_of_complement(NullSpaces<V> whole, const FieldUnknowns& field);

/// The span of the vector that is 1 in the field, and 0 elsewhere.
template <class V>
std::shared_ptr<Subspace<V>> constant_in_field(const FieldUnknowns& field, const RowLayout& whole);

/// What the Schur complement makes of a constant.
struct ImageOfConstant {
  /// Both it and its adjoint annihilate that, as they do the pressure of an enclosed flow.
  bool vanishes = false;
  /// Most rows of A₀₁ take differences, as a gradient's do. Multigrid's coarse levels rest on that.
  bool is_small = false;
};

template <class T>
ImageOfConstant image_of_constant(FieldBlocks<T>& blocks);

}  // namespace resolvent::detail
