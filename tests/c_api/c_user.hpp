#pragma once

// What a user of the C interface holds: handles, and arrays on either side.

#include <gmock/gmock.h>

#include <array>
#include <memory>

#include "resolvent/array.hpp"
#include "resolvent/resolvent.h"
#include "support/devices.hpp"
#include "support/scalars.hpp"

namespace resolvent::testing {

inline constexpr resolvent_memory on_host = RESOLVENT_MEMORY_HOST;
inline constexpr resolvent_memory on_device = RESOLVENT_MEMORY_DEVICE;

using ContextHandle = std::shared_ptr<resolvent_context>;
using MatrixHandle = std::shared_ptr<resolvent_matrix>;
using SolverHandle = std::shared_ptr<resolvent_solver>;

/// Empty for a success.
inline std::string message_of(resolvent_status status) {
  return status == RESOLVENT_SUCCESS ? "" : resolvent_last_error();
}

inline void expect_failure(resolvent_status status, resolvent_status expected, const std::string& cause) {
  EXPECT_EQ(status, expected) << cause;
  EXPECT_THAT(message_of(status), ::testing::HasSubstr(cause));
}

inline void expect_refusal(resolvent_status status, const std::string& cause) {
  expect_failure(status, RESOLVENT_BAD_INPUT, cause);
}

inline void expect_success(resolvent_status status) { EXPECT_EQ(message_of(status), ""); }

inline resolvent_device c_device(const Context& context) {
  if (context.device() == Device::cpu) return RESOLVENT_DEVICE_CPU;
  return context.device() == Device::gpu ? RESOLVENT_DEVICE_GPU : RESOLVENT_DEVICE_SIMULATED;
}

template <class T>
inline constexpr resolvent_scalar_type c_scalar = is_complex<T>
                                                      ? (sizeof(T) == 8 ? RESOLVENT_COMPLEX_FLOAT
                                                                        : RESOLVENT_COMPLEX_DOUBLE)
                                                      : (sizeof(T) == 4 ? RESOLVENT_FLOAT : RESOLVENT_DOUBLE);

template <class Integer>
inline constexpr resolvent_index_type c_index = sizeof(Integer) == 4 ? RESOLVENT_INT32 : RESOLVENT_INT64;

inline ContextHandle make_context(resolvent_device device, void* stream = nullptr) {
  resolvent_context* context = nullptr;
  EXPECT_EQ(message_of(resolvent_context_create(device, 0, stream, &context)), "");
  return {context, resolvent_context_destroy};
}

inline SolverHandle make_solver(const MatrixHandle& matrix, const char* options) {
  resolvent_solver* solver = nullptr;
  EXPECT_EQ(message_of(resolvent_solver_create(matrix.get(), options, &solver)), "");
  return {solver, resolvent_solver_destroy};
}

/// A context of the C interface, and the place of the arrays that are given to it.
struct CUser {
  Context allocator;
  resolvent_memory memory = on_host;
  ContextHandle context = make_context(c_device(allocator));
};

template <class Test>
void for_every_user(Test test) {
  on_every_device([&](const Context& context) {
    test(CUser{context, on_host});
    SCOPED_TRACE("with device pointers");
    if (context.device() != Device::cpu) test(CUser{context, on_device});
  });
}

template <class T>
class UsersArray {
 public:
  UsersArray(const CUser& user, const std::vector<T>& values)
      : array_(user.allocator, values),
        data_(user.memory == on_host ? array_.host_modify().data() : array_.device_modify().data()) {
    user.allocator.wait();
  }

  T* data() const { return data_; }
  /// Can be called once: the copy that it leaves on the host would go stale.
  std::vector<T> download() const { return array_.to_host(); }

 private:
  Array<T> array_;
  T* data_;
};

/// Indices count from 0.
template <class T>
struct CsrArrays {
  Index cols = 0;
  std::vector<Index> row_offsets{0};
  std::vector<Index> columns;
  std::vector<T> values;

  Index rows() const { return std::ssize(row_offsets) - 1; }

  /// x holds any number of vectors.
  std::vector<T> times(const std::vector<T>& x) const {
    std::vector<T> y;
    for (Index first = 0; first < std::ssize(x); first += cols) {
      for (Index row = 0; row < rows(); ++row) {
        T& sum = y.emplace_back();
        for (Index k = row_offsets[row]; k < row_offsets[row + 1]; ++k)
          sum += values[k] * x[first + columns[k]];
      }
    }
    return y;
  }
};

/// Each row's columns descend.
template <class T>
CsrArrays<T> tridiagonal(Index rows, Index cols, T below, T diagonal, T above) {
  CsrArrays<T> csr{.cols = cols};
  for (Index row = 0; row < rows; ++row) {
    for (Index col = std::min(row + 1, cols - 1); col >= std::max<Index>(row - 1, 0); --col) {
      csr.columns.push_back(col);
      csr.values.push_back(col == row ? diagonal : col < row ? below : above);
    }
    csr.row_offsets.push_back(std::ssize(csr.columns));
  }
  return csr;
}

/// The arrays are gone when this returns.
template <class Offset = std::int32_t, class Column = std::int32_t, class T>
resolvent_status create_matrix(const CUser& user, const CsrArrays<T>& csr, int base,
                               resolvent_matrix** matrix) {
  const auto counted = [&]<class Integer>(const std::vector<Index>& indices, Integer first) {
    std::vector<Integer> shifted;
    shifted.reserve(indices.size());
    for (const Index index : indices) shifted.push_back(static_cast<Integer>(index + first));
    return UsersArray(user, shifted);
  };
  return resolvent_matrix_create_csr(user.context.get(), csr.rows(), csr.cols, std::ssize(csr.values), base,
                                     c_index<Offset>, counted(csr.row_offsets, Offset{base}).data(),
                                     c_index<Column>, counted(csr.columns, Column{base}).data(), c_scalar<T>,
                                     UsersArray(user, csr.values).data(), user.memory, matrix);
}

template <class Offset = std::int32_t, class Column = std::int32_t, class T>
MatrixHandle make_matrix(const CUser& user, const CsrArrays<T>& csr, int base = 0) {
  resolvent_matrix* matrix = nullptr;
  EXPECT_EQ(message_of(create_matrix<Offset, Column>(user, csr, base, &matrix)), "");
  return {matrix, resolvent_matrix_destroy};
}

/// Indices count from 0.
template <class T>
struct CooArrays {
  std::vector<Index> rows;
  std::vector<Index> columns;
  std::vector<T> values;

  void add(Index row, Index column, T value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }
};

/// A square matrix, of which this rank has so many rows. A negative index stays as it is.
template <class Integer = std::int32_t, class T>
resolvent_status create_coo(const CUser& user, Index rows, const CooArrays<T>& coo, int base,
                            MatrixHandle& matrix) {
  const auto counted = [&](const std::vector<Index>& indices) {
    std::vector<Integer> shifted;
    shifted.reserve(indices.size());
    for (const Index index : indices)
      shifted.push_back(static_cast<Integer>(index < 0 ? index : index + base));
    return UsersArray(user, shifted);
  };
  resolvent_matrix* made = nullptr;
  const resolvent_status status = resolvent_matrix_create_coo(
      user.context.get(), rows, RESOLVENT_DECIDE, RESOLVENT_DECIDE, std::ssize(coo.values), base,
      c_index<Integer>, counted(coo.rows).data(), counted(coo.columns).data(), c_scalar<T>,
      UsersArray(user, coo.values).data(), user.memory, &made);
  matrix = {made, resolvent_matrix_destroy};
  return status;
}

/// Aᵀ or Aᴴ, or A itself.
template <class T>
CsrArrays<T> in_form(const CsrArrays<T>& csr, resolvent_form form) {
  if (form == RESOLVENT_PLAIN) return csr;
  CsrArrays<T> result{.cols = csr.rows()};
  for (Index col = 0; col < csr.cols; ++col) {
    for (Index row = 0; row < csr.rows(); ++row) {
      for (Index k = csr.row_offsets[row]; k < csr.row_offsets[row + 1]; ++k) {
        if (csr.columns[k] != col) continue;
        const T value = csr.values[k];
        result.columns.push_back(row);
        result.values.push_back(form == RESOLVENT_ADJOINT ? scalar<T>(std::real(value), -std::imag(value))
                                                          : value);
      }
    }
    result.row_offsets.push_back(std::ssize(result.columns));
  }
  return result;
}

inline constexpr std::array every_form{RESOLVENT_PLAIN, RESOLVENT_TRANSPOSED, RESOLVENT_ADJOINT};

/// Far more than the error of a solve with a well-conditioned matrix, and far less than that of a wrong one.
template <class T>
inline constexpr double solve_error = sizeof(Real<T>) == 4 ? 1e-3 : 1e-6;

template <class T>
void expect_close(const std::vector<T>& x, const std::vector<T>& expected, double tolerance) {
  ASSERT_EQ(x.size(), expected.size());
  for (std::size_t i = 0; i < x.size(); ++i)
    ASSERT_LE(std::abs(x[i] - expected[i]), tolerance) << "entry " << i;
}

}  // namespace resolvent::testing
