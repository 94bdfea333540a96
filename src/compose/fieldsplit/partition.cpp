#include "compose/fieldsplit/partition.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compose/fieldsplit/detection.hpp"
#include "compose/fieldsplit/selection_kernels.hpp"
#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "precondition/pbjacobi.hpp"

namespace resolvent::detail {

namespace {

using Groups = std::vector<std::vector<std::string>>;

/// The group of each member. With no groups, each is its own.
std::vector<int> group_labels(const std::vector<std::string>& members, const Groups& groups) {
  std::vector<int> labels(members.size(), -1);
  for (int k = 0; k < std::ssize(members) && groups.empty(); ++k) labels[k] = k;
  for (int group = 0; group < std::ssize(groups); ++group) {
    for (const std::string& word : groups[group]) {
      auto place = std::ranges::find(members, word) - members.begin();
      for (int k = 0; k < std::ssize(members) && place == std::ssize(members); ++k) {
        if (word == std::to_string(k)) place = k;
      }
      if (place == std::ssize(members)) {
        throw InputError(fmt::format("-pc_fieldsplit_{}_fields names '{}', but there are only {}", group,
                                     word, fmt::join(members, ", ")));
      }
      if (std::exchange(labels[place], group) >= 0)
        throw InputError(fmt::format("the -pc_fieldsplit_N_fields options name {} twice", word));
    }
  }
  if (const auto left = std::ranges::find(labels, -1); left != labels.end())
    throw InputError(
        fmt::format("the -pc_fieldsplit_N_fields options leave out {}", members[left - labels.begin()]));
  return labels;
}

std::vector<FieldUnknowns> labelled_fields(const RowLayout& whole, const Buffer<int>& labels, int count) {
  Backend& backend = backend_of(whole.context());
  const Index rows = whole.local_rows();
  const Buffer<Index> positions(backend, rows + 1);
  std::vector<FieldUnknowns> fields;
  for (int label = 0; label < count; ++label) {
    generate(backend, rows, positions.data(), HasLabel{labels.data(), label});
    exclusive_scan(backend, positions.data(), rows);
    Buffer<LocalIndex> list(backend, read_back(backend, positions.data() + rows));
    for_each(backend, rows, ListLabelled{positions.data(), list.data()});
    fields.emplace_back(std::to_string(label), whole, std::move(list));
  }
  return fields;
}

Partition by_components(const RowLayout& whole, Index block_size, const Groups& groups) {
  if (whole.rows() % block_size != 0)
    throw InputError(
        fmt::format("the block size {} does not divide the {} unknowns", block_size, whole.rows()));
  Backend& backend = backend_of(whole.context());
  std::vector<std::string> components(block_size);
  for (Index k = 0; k < block_size; ++k) components[k] = std::to_string(k);
  const std::vector<int> of_component = group_labels(components, groups);
  const Buffer<int> table = uploaded(backend, of_component);
  const Buffer<int> labels(backend, whole.local_rows());
  generate(backend, labels.size(), labels.data(),
           LabelOfComponent{table.data(), block_size, whole.first_row()});
  Partition partition{labelled_fields(whole, labels, std::ranges::max(of_component) + 1),
                      fmt::format("from the block size {}", block_size)};
  const bool has_whole_nodes = ranks_of(whole.context()).all(whole.first_row() % block_size == 0);
  for (int label = 0; FieldUnknowns & field : partition.fields) {
    if (has_whole_nodes) field.block_size = std::ranges::count(of_component, label++);
  }
  return partition;
}

/// A field that joins several lists has their unknowns in the matrix's order, which keeps nodes together.
Partition by_lists(const RowLayout& whole, const std::vector<Field>& lists, const Groups& groups) {
  std::vector<std::string> names(lists.size());
  std::ranges::transform(lists, names.begin(), &Field::name);
  const std::vector<int> labels = group_labels(names, groups);
  Partition partition{.origin = "as listed"};
  for (int label = 0; label <= std::ranges::max(labels); ++label) {
    std::string name;
    std::vector<LocalIndex> unknowns;
    for (std::size_t k = 0; k < lists.size(); ++k) {
      if (labels[k] != label) continue;
      unknowns.insert(unknowns.end(), lists[k].unknowns.begin(), lists[k].unknowns.end());
      name = lists[k].name;
    }
    const bool is_joined = std::ranges::count(labels, label) > 1;
    if (is_joined) std::ranges::sort(unknowns);
    // A list's number would be mistaken for a group's.
    if (is_joined || (!groups.empty() && name.find_first_not_of("0123456789") == std::string::npos))
      name = std::to_string(label);
    partition.fields.emplace_back(name, whole, uploaded(backend_of(whole.context()), unknowns));
  }
  return partition;
}

template <class T>
Partition any_partition(const NodeInputs<T>& inputs, const SplitOptions& options) {
  MatrixSource<T>& matrix = *inputs.matrix;
  const RowLayout& whole = matrix.row_layout();
  if (!options.detects_saddle_point) {
    if (options.block_size) return by_components(whole, *options.block_size, options.groups);
    if (inputs.hints->fields().size() > 1) return by_lists(whole, inputs.hints->fields(), options.groups);
    if (inputs.options.block_size > 1)
      return by_components(whole, *inputs.options.block_size, options.groups);
  }
  if (options.groups.empty()) {
    if (auto found = detect_constraints(matrix, options.detects_saddle_point))
      return {labelled_fields(whole, found->labels, 2), "detected by " + std::string(found->evidence), true};
  }
  if (options.detects_saddle_point) {
    throw InputError(
        "-pc_fieldsplit_detect_saddle_point found no constraints beside other rows: they need a diagonal "
        "that "
        "is zero or has the opposite sign, or couplings that are skew");
  }
  const int block_size = block_size_for(matrix.backend(), matrix.ranks(), matrix.blocks()->local, {});
  if (block_size > 1) return by_components(whole, block_size, options.groups);
  throw InputError(
      "the matrix shows no saddle point and no blocks; list its fields, or give -pc_fieldsplit_block_size");
}

}  // namespace

FieldUnknowns::FieldUnknowns(std::string field_name, const RowLayout& whole, Buffer<LocalIndex> unknowns)
    : name(std::move(field_name)),
      layout(RowLayout::from_local_rows(whole.context(), unknowns.size())),
      list(std::move(unknowns)),
      places(backend_of(whole.context()), whole.local_rows()) {
  places.zero();
  const auto shape =
      reduce(backend_of(whole.context()), list.size(), InvertUnknownList{list.data(), places.data()});
  if (shape.gaps == 0) range_start = shape.first;
}

template <class T>
Partition find_partition(const NodeInputs<T>& inputs, const SplitOptions& options) try {
  Partition partition = any_partition(inputs, options);
  if (partition.fields.size() < 2) throw InputError("there is only one field");
  return partition;
} catch (const InputError& error) {
  throw InputError(fmt::format("-{}pc_type fieldsplit: {}", inputs.prefix, error.what()));
}

#define RV_INSTANTIATE(T) template Partition find_partition(const NodeInputs<T>&, const SplitOptions&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
