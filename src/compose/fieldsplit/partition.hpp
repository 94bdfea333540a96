#pragma once

#include "compose/fieldsplit/split_options.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

/// This rank's unknowns of one field, on the device.
struct FieldUnknowns {
  /// Collective.
  FieldUnknowns(std::string field_name, const RowLayout& whole, Buffer<LocalIndex> unknowns);

  std::string name;
  RowLayout layout;
  Buffer<LocalIndex> list;
  Buffer<LocalIndex> places;         ///< For each unknown of the whole: 1 + its place in the list, or 0.
  std::optional<Index> range_start;  ///< If the list is one range, the field's vectors need no copy.
  std::optional<Index> block_size;
};

struct Partition {
  std::vector<FieldUnknowns> fields;
  std::string origin;        ///< In words.
  bool is_detected = false;  ///< There are then two fields, and the second holds the constraints.
};

/// From the options, else the user's lists, else -mat_block_size, else the matrix. Throws InputError if none
/// gives two fields or more. Collective.
template <class T>
Partition find_partition(const NodeInputs<T>& inputs, const SplitOptions& options);

}  // namespace resolvent::detail
