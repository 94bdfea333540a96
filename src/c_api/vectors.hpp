#pragma once

// The user's arrays as the library's vectors.

#include <algorithm>
#include <cstdint>

#include "c_api/arguments.hpp"
#include "c_api/context.hpp"
#include "resolvent/dense_matrix.hpp"

namespace resolvent::c_api {

/// C and Fortran align a complex number only as its parts, but kernels load it whole.
template <class T>
bool needs_aligned_copy(const void* data, Memory where) {
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  return where == Memory::host && address % sizeof(T) != 0 && address % alignof(T) == 0;
}

/// Wraps this rank's array of `count` vectors, or copies it if it must. One that was const must only be read.
template <class T>
DenseMatrix<T> users_vectors(const Context& context, const char* name, const void* data, Index length,
                             Index count, Memory where) try {
  if (length == 0 || count == 0) return DenseMatrix<T>(context.local(), length, count);
  if (needs_aligned_copy<T>(data, where)) {
    DenseMatrix<T> copy(context.local(), length, count);
    std::copy_n(static_cast<const T*>(data), length * count, copy.host_overwrite().data());
    return copy;
  }
  return DenseMatrix<T>::wrap(context.local(), static_cast<T*>(const_cast<void*>(data)), length, count,
                              length, where);
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", name, error.what()));
}

/// The ranks' arrays, joined in that layout. Collective.
template <class T>
DenseMatrix<T> split_vectors(const resolvent_context& owner, const char* name, const void* data,
                             const RowLayout& layout, Index count, resolvent_memory memory) {
  return DenseMatrix<T>::from_local(layout, owner.together([&] {
    const Memory where = memory_of(memory, owner.context);
    owner.ranks->require_same("the number of vectors", checked_count(count));
    return users_vectors<T>(owner.context, name, data, layout.local_rows(), count, where);
  }));
}

/// The same for an array that takes a result.
template <class T>
class Output {
 public:
  Output(const resolvent_context& owner, const char* name, void* data, const RowLayout& layout, Index count,
         resolvent_memory memory)
      : owner_(owner),
        data_(data),
        memory_(memory),
        vectors_(split_vectors<T>(owner, name, data, layout, count, memory)) {}

  DenseMatrix<T>& vectors() { return vectors_; }

  /// Returns when the result is in the user's array. Collective.
  void hand_over() const {
    owner_.together([&] {
      if (memory_ == RESOLVENT_MEMORY_DEVICE) return owner_.context.wait();
      const DenseMatrix<T> own = vectors_.local();
      const auto on_host = own.host_read();
      if (needs_aligned_copy<T>(data_, Memory::host))
        std::copy_n(on_host.data(), own.rows() * own.cols(), static_cast<T*>(data_));
    });
  }

 private:
  const resolvent_context& owner_;
  void* data_;
  resolvent_memory memory_;
  DenseMatrix<T> vectors_;
};

}  // namespace resolvent::c_api
