#include "operator/hints.hpp"

#include <fmt/core.h>

#include "distributed/halo.hpp"
#include "operator/column_kernels.hpp"
#include "operator/field_hints.hpp"
#include "operator/panels.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

template <class V>
void Hints<V>::set_near_null_space(const Window& vectors) {
  constexpr const char* operation = "set_near_null_space";
  constexpr Index most_vectors = 64;
  require_same_context(operation, context_, vectors.context());
  require_size(operation, "the length of the vectors", vectors.global_rows(), layout_.rows());
  require_layout(operation, "the matrix of vectors", vectors.row_layout(), layout_);
  if (vectors.cols() > most_vectors) {
    throw InputError(fmt::format("{}: there are {} vectors, and the limit is {}", operation, vectors.cols(),
                                 most_vectors));
  }
  const Lease lease = vectors.lease(Memory::device, Intent::read);
  copy_near_null_space(panel_of<const V>(lease, vectors, 0, most_vectors));
}

template <class V>
void Hints<V>::copy_near_null_space(Columns<const V> vectors) {
  Backend& backend = backend_of(context_);
  Buffer<V> copy(backend, rows_ * vectors.count);
  for (int j = 0; j < vectors.count; ++j)
    generate(backend, rows_, copy.data() + j * rows_, Normalised<V>{vectors[j], 1});
  normalise_and_keep("set_near_null_space", std::move(copy), vectors.count);
}

template <class V>
void Hints<V>::set_coordinates(const Window& coordinates) {
  constexpr const char* operation = "set_coordinates";
  require_same_context(operation, context_, coordinates.context());
  const Index axes = coordinates.cols();
  if (axes < 2 || axes > 3 || coordinates.rows() * axes != rows_) {
    throw InputError(fmt::format(
        "{}: the coordinates are {} × {}, but need 2 or 3 columns, and one entry for each of the {} "
        "unknowns",
        operation, coordinates.rows(), axes, rows_));
  }
  Backend& backend = backend_of(context_);
  const Lease lease = coordinates.lease(Memory::device, Intent::read);
  const int count = axes == 2 ? 3 : 6;
  const auto nodes = panel_of<const V>(lease, coordinates, 0, 3);
  // Turning about a node loses no digits to a distant origin.
  std::vector<V> first_node(axes);
  const int owner = layout_.rows() > 0 ? layout_.owner(0) : 0;
  for (int axis = 0; context_.rank() == owner && rows_ > 0 && axis < axes; ++axis)
    first_node[axis] = downloaded(backend, nodes[axis], 1).front();
  ranks_of(context_).broadcast(first_node, owner);
  const Buffer<V> origin = uploaded(backend, first_node);
  Buffer<V> modes(backend, rows_ * count);
  for (int j = 0; j < count; ++j) {
    generate(backend, rows_, modes.data() + j * rows_, RigidBodyMode<V>{nodes, origin.data(), j});
  }
  normalise_and_keep(operation, std::move(modes), count);
  block_size_ = axes;
}

template <class V>
Hints<V> Hints<V>::on_subdomain(const HaloPlan& plan) const {
  const Index rows = plan.ghosts().own() + plan.ghosts().count();
  Hints part(RowLayout::even(context_.local(), rows));
  part.block_size_ = block_size_;
  part.vectors_ = Buffer<V>(plan.backend(), rows * count_);
  part.count_ = count_;
  part.fields_ = extended_fields(fields_, plan);
  if (!context_.is_distributed()) part.edge_mesh = edge_mesh;
  part.block_sizes = block_sizes;
  if (block_sizes) part.block_sizes->insert(part.block_sizes->end(), plan.ghosts().count(), 1);
  for (int j = 0; j < count_; ++j) {
    plan.backend().copy(part.vectors_.data() + j * rows, extended(plan, near_null_space()[j]).data,
                        {rows * Index{sizeof(V)}}, Direction::on_device);
  }
  return part;
}

template <class V>
void Hints<V>::set_fields(const std::vector<Field>& fields) {
  fields_ = checked_fields(fields, layout_);
}

template <class V>
Hints<V> Hints<V>::on_part(const RowLayout& layout, const LocalIndex* unknowns) const {
  Backend& backend = backend_of(context_);
  Hints part(layout);
  if (!fields_.empty())
    part.fields_ = restricted_fields(fields_, downloaded(backend, unknowns, part.rows_), layout_);
  Buffer<V> vectors(backend, part.rows_ * count_);
  for (int j = 0; j < count_; ++j) {
    generate(backend, part.rows_, vectors.data() + j * part.rows_,
             ListedEntries<V>{near_null_space()[j], unknowns});
  }
  // Vectors that vanish here are those of other fields.
  for (int j = 0; j < count_; ++j) {
    const V* vector = vectors.data() + j * part.rows_;
    if (ranks_of(context_).total(reduce(backend, part.rows_, FindLargestModulus<V>{vector})).value == 0)
      continue;
    if (part.count_ < j)
      generate(backend, part.rows_, vectors.data() + part.count_ * part.rows_, Normalised<V>{vector, 1});
    ++part.count_;
  }
  part.normalise_and_keep("set_near_null_space", std::move(vectors), part.count_);
  return part;
}

/// A vector of zeros stays, as does any other that depends on the rest: each aggregate leaves those out.
template <class V>
void Hints<V>::normalise_and_keep(const char* operation, Buffer<V> vectors, int count) {
  Backend& backend = backend_of(context_);
  for (int j = 0; j < count; ++j) {
    V* vector = vectors.data() + j * rows_;
    const double largest =
        ranks_of(context_).total(reduce(backend, rows_, FindLargestModulus<V>{vector})).value;
    if (!std::isfinite(largest)) throw InputError(fmt::format("{}: an entry is not finite", operation));
    if (largest > 0) generate(backend, rows_, vector, Normalised<V>{vector, largest});
  }
  vectors_ = std::move(vectors);
  count_ = count;
}

#define RV_INSTANTIATE(V) template class Hints<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
