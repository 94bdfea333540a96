#pragma once

// What the handles hold, and the checks that the functions share.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <variant>

#include "resolvent/resolvent.h"
#include "resolvent/solver.hpp"
#include "resolvent/sparse_factorisation.hpp"

namespace resolvent::c_api {

template <template <class> class Object>
using OfAnyScalar =
    std::variant<Object<float>, Object<double>, Object<std::complex<float>>, Object<std::complex<double>>>;

template <class Pointee>
Pointee* required(Pointee* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(fmt::format("{} is NULL", name));
  return pointer;
}

[[noreturn]] inline void refuse_constant(const char* name, int value, const char* type) {
  throw InputError(fmt::format("{} is {}, which is no {}", name, value, type));
}

/// The CPU would follow a GPU's pointer, and crash.
inline Memory memory_of(resolvent_memory memory, const Context& context) {
  if (memory == RESOLVENT_MEMORY_HOST) return Memory::host;
  if (memory != RESOLVENT_MEMORY_DEVICE) refuse_constant("memory", memory, "resolvent_memory");
  if (context.device() == Device::cpu)
    throw InputError("memory is RESOLVENT_MEMORY_DEVICE, but the context is on the CPU");
  return Memory::device;
}

inline Form form_of(resolvent_form form) {
  if (form == RESOLVENT_PLAIN) return Form::plain;
  if (form == RESOLVENT_TRANSPOSED) return Form::transposed;
  if (form == RESOLVENT_ADJOINT) return Form::adjoint;
  throw InputError(fmt::format(
      "form is {}, but must be RESOLVENT_PLAIN, RESOLVENT_TRANSPOSED or RESOLVENT_ADJOINT", form));
}

inline Index checked_count(Index count) {
  if (count < 0) throw InputError(fmt::format("count is {}, which is negative", count));
  return count;
}

/// C and Fortran align a complex number only as its parts, but kernels load it whole.
template <class T>
bool needs_aligned_copy(const void* data, Memory where) {
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  return where == Memory::host && address % sizeof(T) != 0 && address % alignof(T) == 0;
}

/// Wraps the user's array of `count` vectors, or copies it if it must. One that was const must only be read.
template <class T>
DenseMatrix<T> users_vectors(const Context& context, const char* name, const void* data, Index length,
                             Index count, Memory where) try {
  if (needs_aligned_copy<T>(data, where)) {
    DenseMatrix<T> copy(context, length, count);
    std::copy_n(static_cast<const T*>(data), length * count, copy.host_overwrite().data());
    return copy;
  }
  return DenseMatrix<T>::wrap(context, static_cast<T*>(const_cast<void*>(data)), length, count, length,
                              where);
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", name, error.what()));
}

/// Throws if the solutions could not be downloaded.
template <class T>
void hand_over(const DenseMatrix<T>& solutions, void* x) {
  const auto on_host = solutions.host_read();
  if (needs_aligned_copy<T>(x, Memory::host))
    std::copy_n(on_host.data(), solutions.rows() * solutions.cols(), static_cast<T*>(x));
}

}  // namespace resolvent::c_api

struct resolvent_context {
  resolvent::Context context;
};

struct resolvent_matrix {
  resolvent::c_api::OfAnyScalar<resolvent::SparseMatrix> matrix;
};

struct resolvent_factors {
  resolvent::c_api::OfAnyScalar<resolvent::SparseFactorisation> factors;
  resolvent::Context context;
  resolvent::Index rows;
};

struct resolvent_solver {
  resolvent::c_api::OfAnyScalar<resolvent::Solver> solver;
  resolvent::Context context;
  resolvent::Index rows;
  resolvent::Index cols;
};
