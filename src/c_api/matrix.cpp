#include <cstring>
#include <limits>

#include "c_api/handles.hpp"
#include "c_api/status.hpp"

namespace resolvent::c_api {

namespace {

struct UsersCsr {
  Context context;
  Index rows;
  Index cols;
  IndexSpan row_offsets;
  IndexSpan columns;
  const void* values;
  Memory where;
};

void require_size_within(const char* name, Index size, Index most) {
  if (size < 0 || size > most) throw InputError(fmt::format("{} is {}, not from 0 to {}", name, size, most));
}

IndexSpan indices_of(const char* type_name, resolvent_index_type type, const void* data, Index size) {
  if (type == RESOLVENT_INT32) return {static_cast<const std::int32_t*>(data), size};
  if (type != RESOLVENT_INT64) refuse_constant(type_name, type, "resolvent_index_type");
  return {static_cast<const std::int64_t*>(data), size};
}

/// Calls visit(position, index) for each index in turn, on the host.
template <class Integer, class Visit>
void read_indices(const UsersCsr& csr, const char* name, IndexSpan indices, Visit visit) {
  // Only scalars can be wrapped, and a download does not look at their bits.
  using Carrier = std::conditional_t<sizeof(Integer) == 4, float, double>;
  const auto carriers =
      users_vectors<Carrier>(csr.context, name, indices.data(), indices.size(), 1, csr.where);
  const auto on_host = carriers.host_read();
  for (Index k = 0; k < indices.size(); ++k) {
    Integer index = 0;
    std::memcpy(&index, on_host.data() + k, sizeof index);
    visit(k, index);
  }
}

/// A copy with 1 taken from each index. check(position, index) first sees each as the user wrote it, so that
/// its messages count as the user does.
template <class Stored, class Check>
Array<Stored> counted_from_zero(const UsersCsr& csr, const char* name, IndexSpan indices, Check check) {
  Array<Stored> copy(csr.context, indices.size());
  const auto shift = [&, shifted = copy.host_overwrite()](Index k, Index index) {
    check(k + 1, index);
    shifted[k] = static_cast<Stored>(index - 1);
  };
  if (indices.width() == 4) {
    read_indices<std::int32_t>(csr, name, indices, std::cref(shift));
  } else {
    read_indices<std::int64_t>(csr, name, indices, std::cref(shift));
  }
  return copy;
}

template <class T>
SparseMatrix<T> copy_of(const UsersCsr& csr) {
  const std::span values(static_cast<const T*>(csr.values), static_cast<std::size_t>(csr.columns.size()));
  return SparseMatrix<T>::from_csr(csr.context, csr.rows, csr.cols, csr.row_offsets, csr.columns, values,
                                   csr.where);
}

resolvent_matrix* matrix_from_zero(const UsersCsr& csr, resolvent_scalar_type scalar_type) {
  switch (scalar_type) {
    case RESOLVENT_FLOAT:
      return new resolvent_matrix{copy_of<float>(csr)};
    case RESOLVENT_DOUBLE:
      return new resolvent_matrix{copy_of<double>(csr)};
    case RESOLVENT_COMPLEX_FLOAT:
      return new resolvent_matrix{copy_of<std::complex<float>>(csr)};
    case RESOLVENT_COMPLEX_DOUBLE:
      return new resolvent_matrix{copy_of<std::complex<double>>(csr)};
    default:
      refuse_constant("scalar_type", scalar_type, "resolvent_scalar_type");
  }
}

resolvent_matrix* matrix_from_one(const UsersCsr& csr, resolvent_scalar_type scalar_type) {
  const Index end = csr.columns.size() + 1;
  Index previous = 1;
  const auto offsets =
      counted_from_zero<Index>(csr, "row_offsets", csr.row_offsets, [&](Index k, Index offset) {
        const Index least = k == csr.rows + 1 ? end : previous;
        if (offset < least || offset > (k == 1 ? 1 : end)) {
          throw InputError(fmt::format(
              "row offset {} is {}, but the offsets must rise from 1 to {}, one more than the entries", k,
              offset, end));
        }
        previous = offset;
      });
  const auto columns = counted_from_zero<LocalIndex>(csr, "columns", csr.columns, [&](Index k, Index column) {
    if (column < 1 || column > csr.cols) {
      throw InputError(fmt::format(
          "entry {} has the column {}, but the matrix has {} columns, counted from 1", k, column, csr.cols));
    }
  });

  const auto from = [&](IndexSpan shifted_offsets, IndexSpan shifted_columns) {
    return matrix_from_zero(
        {csr.context, csr.rows, csr.cols, shifted_offsets, shifted_columns, csr.values, csr.where},
        scalar_type);
  };
  return csr.where == Memory::host ? from(offsets.host_read(), columns.host_read())
                                   : from(offsets.device_read(), columns.device_read());
}

template <class T>
void replace_values(SparseMatrix<T>& matrix, const void* values, resolvent_memory memory) {
  const Context& context = matrix.context();
  const auto given =
      users_vectors<T>(context, "values", values, matrix.entries(), 1, memory_of(memory, context));
  matrix.values().copy_from(given.column(0));
  context.wait();
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_matrix_create_csr(const resolvent_context* context, int64_t rows, int64_t cols,
                                             int64_t entries, int index_base,
                                             resolvent_index_type offset_type, const void* row_offsets,
                                             resolvent_index_type column_type, const void* columns,
                                             resolvent_scalar_type scalar_type, const void* values,
                                             resolvent_memory memory, resolvent_matrix** matrix) try {
  *required(matrix, "matrix") = nullptr;
  require_size_within("rows", rows, std::numeric_limits<resolvent::LocalIndex>::max());
  require_size_within("cols", cols, std::numeric_limits<resolvent::LocalIndex>::max());
  require_size_within("entries", entries, int64_t{1} << 56);  // So that no count of bytes overflows.
  if (index_base != 0 && index_base != 1)
    throw resolvent::InputError(fmt::format("index_base is {}, not 0 or 1", index_base));
  const auto entry_array = [&](const void* data, const char* name) {
    return entries > 0 ? required(data, name) : data;
  };
  const UsersCsr csr{required(context, "context")->context,
                     rows,
                     cols,
                     indices_of("offset_type", offset_type, required(row_offsets, "row_offsets"), rows + 1),
                     indices_of("column_type", column_type, entry_array(columns, "columns"), entries),
                     entry_array(values, "values"),
                     memory_of(memory, context->context)};
  *matrix = index_base == 0 ? matrix_from_zero(csr, scalar_type) : matrix_from_one(csr, scalar_type);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_matrix_set_values(resolvent_matrix* matrix, const void* values,
                                             resolvent_memory memory) try {
  std::visit([&](auto& typed) { replace_values(typed, values, memory); }, required(matrix, "matrix")->matrix);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

void resolvent_matrix_destroy(resolvent_matrix* matrix) { delete matrix; }
