#include "system/hints.hpp"

#include "operands/followed_matrix.hpp"
#include "support/ranks.hpp"
#include "support/text.hpp"
#include "system/fields.hpp"

namespace resolvent::petsc {

namespace {

Index nodes_of(const Hints& hints) { return std::ssize(hints.coordinates) / hints.axes; }

/// A row for each node. Collective.
DenseMatrix<Number> coordinates_of(const Hints& hints, const Context& context) {
  DenseMatrix<Number> coordinates(RowLayout::from_local_rows(context, nodes_of(hints)), hints.axes);
  const auto entries = coordinates.host_overwrite();
  for (Index node = 0; node < nodes_of(hints); ++node) {
    for (Index axis = 0; axis < hints.axes; ++axis)
      entries(node, axis) = hints.coordinates[node * hints.axes + axis];
  }
  return coordinates;
}

void give_edge_mesh(Solver<Number>& solver, const Hints& hints, const Context& context) {
  if (hints.axes == 0) throw InputError("it needs the coordinates of the vertices, from PCSetCoordinates()");
  if (!has_entries(hints.gradient.get())) throw InputError("it needs entries, which an operator lacks");
  FollowedMatrix gradient(Storage::copied);
  gradient.take(context, hints.gradient.get());
  solver.set_discrete_gradient(gradient.matrix(), coordinates_of(hints, context));
}

/// Rigid-body modes need as many unknowns at a node as there are axes.
bool are_displacements(const HintSources& sources, const RowLayout& unknowns) {
  const Hints& hints = *sources.given;
  return hints.axes > 1 &&
         !on_any_rank(ranks_of(sources.pc), std::ssize(hints.coordinates) != unknowns.local_rows());
}

}  // namespace

std::string give_hints(Solver<Number>& solver, const SolverOptions& options, const RowLayout& unknowns,
                       const HintSources& sources) {
  const Hints& hints = *sources.given;
  const Context& context = unknowns.context();
  std::string taken;
  const auto note = [&](const std::string& what) {
    taken.append(taken.empty() ? "hints: " : ", ").append(what);
  };
  const auto offer = [&](const std::string& what, Preconditioner user, const std::function<void()>& give) {
    try {
      give();
      note(what);
    } catch (const InputError& error) {
      const std::string sentence = "cannot use the " + what + ": " + error.what();
      if (uses_preconditioner(options, user)) throw InputError(sentence);
      warn(ranks_of(sources.pc), sentence);
    }
  };

  if (options.block_size) note("block size " + std::to_string(*options.block_size));
  if (hints.gradient) {
    offer("discrete gradient", Preconditioner::ams, [&] { give_edge_mesh(solver, hints, context); });
  } else if (are_displacements(sources, unknowns)) {
    offer("coordinates", Preconditioner::gamg,
          [&] { solver.set_coordinates(coordinates_of(hints, context)); });
  } else if (hints.axes > 0) {
    note("coordinates (unused, as the unknowns are not displacements)");
  }

  if (hints.has_lost_splits && hints.splits.empty()) {
    const std::string what = "fields from PCFieldSplitSetFields()";
    offer(what, Preconditioner::fieldsplit, [] {
      throw InputError(
          "PETSc's field split does not pass them on; make that call after KSPSetFromOptions(), or use "
          "PCFieldSplitSetIS()");
    });
    note(what + " (unused, as they came too early)");
  }
  const bool splits = uses_preconditioner(options, Preconditioner::fieldsplit);
  if (const std::vector<Field> fields = fields_of(sources, unknowns, splits); fields.size() > 1) {
    std::string what = "fields";
    for (const Field& field : fields) what.append(" ").append(field.name);
    offer(what, Preconditioner::fieldsplit, [&] { solver.set_fields(fields); });
  }

  if (uses_preconditioner(options, Preconditioner::vpbjacobi)) {
    PetscInt count = 0;
    const PetscInt* sizes = nullptr;
    check(MatGetVariableBlockSizes(sources.source, &count, &sizes));
    if (on_any_rank(ranks_of(sources.pc), count > 0))
      offer("sizes of blocks", Preconditioner::vpbjacobi, [&] { solver.set_block_sizes({sizes, count}); });
  }
  return taken.empty() ? taken : taken + "\n";
}

}  // namespace resolvent::petsc
