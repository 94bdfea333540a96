#pragma once

#include "compose/fieldsplit/field_blocks.hpp"
#include "compose/fieldsplit/field_null_spaces.hpp"
#include "compose/fieldsplit/field_solver.hpp"
#include "compose/fieldsplit/probes.hpp"

namespace resolvent::detail {

/// A field's solver, with the hints and the null spaces that reach it.
template <class T>
struct FieldPart {
  using V = Native<T>;

  FieldPart(const NodeInputs<T>& parent, const FieldUnknowns& field, OwnedNullSpaces<V> spaces)
      : hints(parent.hints->on_part(field.layout, field.list.data())),
        null_spaces(std::move(spaces)),
        solver(parent, prefix_of_field(field.name), hints, field.block_size) {}

  Hints<V> hints;
  OwnedNullSpaces<V> null_spaces;
  FieldSolver<T> solver;
};

// The two ways to combine fields. Each is a node on the blocks, which have followed the values before it
// does. What they are given must outlive them.

/// Block Jacobi and block Gauss-Seidel.
template <class T>
OwnedNode<T> make_relaxation_split(const NodeInputs<T>& inputs, SplitType type, FieldBlocks<T>& blocks);

/// Block factors with the Schur complement, for two fields.
template <class T>
OwnedNode<T> make_schur_split(const NodeInputs<T>& inputs, const SplitOptions& options,
                              FieldBlocks<T>& blocks);

}  // namespace resolvent::detail
