// Vector's operations on the entries that an IndexList names.

#include "core/launch.hpp"
#include "core/memory/mirror.hpp"
#include "core/operation.hpp"
#include "resolvent/vector.hpp"
#include "vector/cost.hpp"
#include "vector/own_rows.hpp"
#include "vector/remote_values.hpp"
#include "vector/update_kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

constexpr const char* instead_of_lists = "a Scatter for global indices, or local() for this rank's";

/// Each listed entry's index is read too.
template <class T>
Cost listed_cost(const IndexList& indices, bool adds = false) {
  constexpr double index = double{sizeof(Index)} / sizeof(T);
  return entrywise_cost<T>(indices.size(), adds ? 0.5 : 0, index + (adds ? 3 : 2));
}

template <bool Adds, class T>
void scatter_checked(const char* name, Vector<T>& y, const Vector<T>& x, const IndexList& indices) {
  require_size(name, "the length of x", x.size(), indices.size());
  Operation operation(name, listed_cost<T>(indices, Adds), y, x, indices.array());
  if (indices.size() == 0) return;
  const auto* values = operation.read(x);
  const Index* places = operation.read(indices.array());
  // As many distinct indices as entries leave none of the old values.
  auto* target = !Adds && indices.size() == y.size() ? operation.overwrite(y) : operation.modify(y);
  for_each(operation.backend(), x.size(), updates::Scatter<Native<T>, Adds>{target, values, places});
}

/// Writes to one side of a vector, which starts at `target`.
template <class T>
void write_listed(Backend& backend, void* target, const Array<T>& values, const IndexList& indices) {
  using V = Native<T>;
  const Lease source = window_of(values).lease(backend.memory(), Intent::read);
  const Lease places = window_of(indices.array()).lease(backend.memory(), Intent::read);
  for_each(backend, indices.size(),
           updates::Scatter<V, false>{static_cast<V*>(target), static_cast<const V*>(source.data()),
                                      static_cast<const Index*>(places.data())});
}

/// The listed entries of a vector's device side, which starts at `source`.
template <class T>
std::vector<T> download_listed(const void* source, const IndexList& indices) {
  using V = Native<T>;
  Backend& device = backend_of(indices.array().context());
  const Buffer<V> picked(device, indices.size());
  generate(device, indices.size(), picked.data(),
           updates::Gathered<V>{static_cast<const V*>(source), indices.array().device_read().data()});
  std::vector<T> values(indices.size());
  device.copy(values.data(), picked.data(), {picked.bytes()}, Direction::to_host);
  return values;
}

}  // namespace

template <Scalar T>
void Vector<T>::gather(const Vector& x, const IndexList& indices) {
  constexpr const char* name = "vector gather";
  refuse_distributed(name, instead_of_lists, *this, x);
  require_size(name, "the length of the index list", indices.size(), this->size());
  indices.require_within(name, x.size());
  Operation operation(name, listed_cost<T>(indices), *this, x, indices.array());
  if (indices.size() == 0) return;
  const updates::Gathered<Native<T>> gathered{operation.read(x), operation.read(indices.array())};
  generate(operation.backend(), this->size(), operation.overwrite(*this), gathered);
}

template <Scalar T>
void Vector<T>::scatter(const Vector& x, const IndexList& indices) {
  refuse_distributed("vector scatter", instead_of_lists, *this, x);
  indices.require_distinct_within("vector scatter", this->size());
  scatter_checked<false>("vector scatter", *this, x, indices);
}

template <Scalar T>
void Vector<T>::scatter_add(const Vector& x, const IndexList& indices) {
  refuse_distributed("vector scatter_add", instead_of_lists, *this, x);
  indices.require_distinct_within("vector scatter_add", this->size());
  scatter_checked<true>("vector scatter_add", *this, x, indices);
}

template <Scalar T>
std::vector<T> Vector<T>::get_values(const IndexList& indices) const {
  constexpr const char* name = "vector get_values";
  if (any_distributed(*this)) {
    return ranks_among(*this).together([&] {
      indices.require_within(name, this->size());
      const auto list = indices.array().host_read();
      return get_from_owners(*this, list);
    });
  }
  indices.require_within(name, this->size());
  const Operation operation(name, listed_cost<T>(indices), *this, indices.array());
  Mirror& mirror = this->window().mirror();
  const Region region = this->window().region();
  const Mirror::Sides sides = mirror.as_it_stands(Intent::read, region);

  std::vector<T> values = mirror.is_available(Memory::host, region)
                              ? std::vector<T>(indices.size())
                              : download_listed<T>(sides.device, indices);
  // Each side may hold only a part of the vector, and what neither holds is zero.
  const auto list = indices.array().host_read();
  for (Index k = 0; k < indices.size(); ++k) {
    const Region entry{region.row + list[k], region.col, 1, 1};
    if (mirror.holds(Memory::host, entry)) {
      values[k] = static_cast<const T*>(sides.host)[list[k]];
    } else if (!mirror.holds(Memory::device, entry)) {
      values[k] = 0;
    }
  }
  return values;
}

template <Scalar T>
void Vector<T>::set_values(const IndexList& indices, std::span<const T> values) {
  constexpr const char* name = "vector set_values";
  ranks_among(*this).together([&] {
    require_size(name, "the number of values", std::ssize(values), indices.size());
    indices.require_distinct_within(name, this->size());
    this->window().require_writable();
  });
  if (any_distributed(*this)) {
    return ranks_among(*this).together([&] {
      const auto list = indices.array().host_read();
      set_at_owners(*this, list, values);
    });
  }
  const Operation operation(name, listed_cost<T>(indices), *this, indices.array());
  const Array<T> staged(this->context(), values);
  const Mirror::Sides sides = this->window().mirror().as_it_stands(Intent::modify, this->window().region());

  // The device first: only that can fail.
  Backend& device = backend_of(this->context());
  if (sides.device != nullptr) write_listed(device, sides.device, staged, indices);
  if (sides.host != nullptr) write_listed(device.host(), sides.host, staged, indices);
}

#define RV_INSTANTIATE(T)                                                \
  template void Vector<T>::gather(const Vector&, const IndexList&);      \
  template void Vector<T>::scatter(const Vector&, const IndexList&);     \
  template void Vector<T>::scatter_add(const Vector&, const IndexList&); \
  template std::vector<T> Vector<T>::get_values(const IndexList&) const; \
  template void Vector<T>::set_values(const IndexList&, std::span<const T>);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
