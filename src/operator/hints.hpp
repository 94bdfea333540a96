#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/buffer.hpp"
#include "core/memory/mirror.hpp"
#include "resolvent/field.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

class HaloPlan;
template <class V>
struct EdgeMesh;

/// What the user has said about the unknowns, copied to the device. A call that throws changes nothing.
template <class V>
class Hints {
 public:
  explicit Hints(const RowLayout& layout)
      : layout_(layout), context_(layout.context()), rows_(layout.local_rows()) {}

  const RowLayout& layout() const { return layout_; }

  void set_near_null_space(const Window& vectors);
  /// The same, for vectors on the device that are known to fit the layout.
  void copy_near_null_space(Columns<const V> vectors);
  /// A row for each node, and a column for each axis.
  void set_coordinates(const Window& coordinates);

  /// Those on the subdomain that the plan extends this rank's rows to. Collective.
  Hints on_subdomain(const HaloPlan& plan) const;

  /// Checks that the fields share out this rank's unknowns. Collective.
  void set_fields(const std::vector<Field>& fields);
  /// Their unknowns are counted from this rank's first.
  const std::vector<Field>& fields() const { return fields_; }
  /// Those on a part of the unknowns, which are listed on the device. Collective.
  Hints on_part(const RowLayout& layout, const LocalIndex* unknowns) const;

  std::optional<Index> block_size() const { return block_size_; }
  /// Each has a largest modulus of 1.
  Columns<const V> near_null_space() const { return {vectors_.data(), rows_, count_}; }

  /// Null unless the unknowns are those of edge elements.
  std::shared_ptr<const EdgeMesh<V>> edge_mesh;
  /// Of this rank's diagonal blocks, whose rows they add up to.
  std::optional<std::vector<Index>> block_sizes;

 private:
  void normalise_and_keep(const char* operation, Buffer<V> vectors, int count);

  RowLayout layout_;
  Context context_;
  Index rows_;
  std::vector<Field> fields_;
  std::optional<Index> block_size_;
  Buffer<V> vectors_;
  int count_ = 0;
};

/// The first modes move along each axis. The others turn about the origin, from one axis to the next.
template <class V>
struct RigidBodyMode {
  Columns<const V> coordinates;
  const V* origin;
  int mode;

  RV_KERNEL V offset(int node, int axis) const { return coordinates[axis][node] - origin[axis]; }

  RV_KERNEL V operator()(Index row) const {
    const int axes = coordinates.count;
    const int node = static_cast<int>(row) / axes;
    const int axis = static_cast<int>(row) % axes;
    if (mode < axes) return axis == mode ? 1 : 0;
    const int from = mode - axes;
    const int to = (from + 1) % axes;
    return axis == from ? -offset(node, to) : axis == to ? offset(node, from) : V{};
  }
};

}  // namespace resolvent::detail
