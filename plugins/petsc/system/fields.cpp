#include "system/fields.hpp"

#include <petscdm.h>
#include <petscksp.h>

#include <algorithm>
#include <cctype>

#include "operands/matrix_types.hpp"
#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

Field listed_field(const std::string& name, IS unknowns) {
  const PetscInt* indices = get(ISGetIndices, unknowns);
  Field field{name, {indices, indices + get(ISGetLocalSize, unknowns)}};
  check(ISRestoreIndices(unknowns, &indices));
  return field;
}

Field field_of_components(const Split& split, Index block_size, const RowLayout& unknowns) {
  Field field{split.name, {}};
  const Index end = unknowns.first_row() + unknowns.local_rows();
  for (Index node = unknowns.first_row(); node < end; node += block_size) {
    for (const PetscInt component : split.components) field.unknowns.push_back(node + component);
  }
  return field;
}

std::vector<Field> given_fields(const HintSources& sources, const RowLayout& unknowns) {
  const Hints& hints = *sources.given;
  const Index block_size =
      hints.split_block_size > 0 ? hints.split_block_size : get(MatGetBlockSize, sources.source);
  std::vector<Field> fields;
  fields.reserve(hints.splits.size());
  for (const Split& split : hints.splits) {
    fields.push_back(split.unknowns ? listed_field(split.name, split.unknowns.get())
                                    : field_of_components(split, block_size, unknowns));
  }
  return fields;
}

std::vector<Field> fields_of_nest(Mat matrix) {
  std::vector<Field> fields;
  if (!has_type(matrix, MATNEST)) return fields;
  for (IS unknowns : parts_of(matrix).columns) fields.push_back(listed_field("", unknowns));
  return fields;
}

/// A DM that is left from a finer or a whole problem has another size.
std::vector<Field> fields_of_mesh(DM mesh, const RowLayout& unknowns) {
  std::vector<Field> fields;
  if (mesh == nullptr) return fields;
  PetscInt count = 0;
  char** names = nullptr;
  IS* lists = nullptr;
  check(DMCreateFieldDecomposition(mesh, &count, &names, &lists, nullptr));
  Index listed = 0;
  for (PetscInt k = 0; k < count; ++k) {
    const Owned<IS> list(lists[k]);
    fields.push_back(listed_field(names != nullptr && names[k] != nullptr ? names[k] : "", lists[k]));
    listed += std::ssize(fields.back().unknowns);
    if (names != nullptr) check(PetscFree(names[k]));
  }
  check(PetscFree(names));
  check(PetscFree(lists));
  if (on_any_rank(ranks_of(mesh), listed != unknowns.local_rows())) fields.clear();
  return fields;
}

Field remainder_of(const std::vector<Field>& fields, const RowLayout& unknowns) {
  std::vector<bool> is_listed(unknowns.local_rows());
  for (const Field& field : fields) {
    for (const Index unknown : field.unknowns) {
      const Index own = unknown - unknowns.first_row();
      if (own >= 0 && own < unknowns.local_rows()) is_listed[own] = true;
    }
  }
  Field rest;
  for (Index own = 0; own < unknowns.local_rows(); ++own) {
    if (!is_listed[own]) rest.unknowns.push_back(unknowns.first_row() + own);
  }
  return rest;
}

/// Resolvent's names have only letters and digits, and the options reach it in lower case.
std::string plain_name(std::string name, std::size_t number) {
  std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return name.empty() ? std::to_string(number) : name;
}

}  // namespace

std::vector<Field> fields_of(const HintSources& sources, const RowLayout& unknowns, bool asks_for_split) {
  std::vector<Field> fields = given_fields(sources, unknowns);
  if (fields.empty()) fields = fields_of_nest(sources.source);
  if (fields.empty()) fields = fields_of_nest(sources.matrix);
  if (fields.empty() && asks_for_split) fields = fields_of_mesh(get(PCGetDM, sources.pc), unknowns);
  if (fields.empty()) return fields;

  fields.push_back(remainder_of(fields, unknowns));
  std::vector<Field> kept;
  for (std::size_t k = 0; k < fields.size(); ++k) {
    if (on_any_rank(ranks_of(sources.pc), !fields[k].unknowns.empty()))
      kept.push_back({plain_name(fields[k].name, k), std::move(fields[k].unknowns)});
  }
  return kept;
}

/// PETSc tells the number and the names of the fields only through their solvers, whose prefixes end in
/// fieldsplit_NAME_. A split of the type `schur` gives those only once it is set up.
std::optional<std::vector<Split>> take_splits_from(PC field_split) {
  check(PCFieldSplitSetType(field_split, PC_COMPOSITE_ADDITIVE));
  PetscInt count = 0;
  KSP* solvers = nullptr;
  check(PCFieldSplitGetSubKSP(field_split, &count, &solvers));
  const std::vector<KSP> all(solvers, solvers + count);
  check(PetscFree(solvers));

  const std::string start = "fieldsplit_";
  std::vector<Split> splits;
  for (KSP solver : all) {
    IS unknowns = nullptr;
    check(PCFieldSplitGetISByIndex(field_split, static_cast<PetscInt>(splits.size()), &unknowns));
    if (unknowns == nullptr) return std::nullopt;
    const std::string prefix = get(KSPGetOptionsPrefix, solver);
    const std::size_t place = prefix.rfind(start);
    splits.push_back(
        {place != std::string::npos ? prefix.substr(place + start.size()) : "", referenced(unknowns), {}});
  }
  return splits;
}

}  // namespace resolvent::petsc
