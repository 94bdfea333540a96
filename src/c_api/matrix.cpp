#include "c_api/handles.hpp"
#include "c_api/indices.hpp"
#include "c_api/vectors.hpp"

namespace resolvent::c_api {

namespace {

/// The arguments that the two forms of a matrix share.
struct UsersEntries {
  Index count;
  int base;
  const void* values;
  resolvent_memory memory;
};

/// Checks them, and returns where their arrays lie.
Memory checked_place(const Shape& shape, const UsersEntries& entries) {
  require_size_within("entries", entries.count, largest_count);
  if (entries.count > 0) required(entries.values, "values");
  return memory_of(entries.memory, shape.owner.context);
}

/// Collective.
template <class T>
Vector<T> users_values(const Shape& shape, const void* values, Index count, resolvent_memory memory) {
  const Context& context = shape.owner.context;
  return shape.owner.together([&] {
    return users_vectors<T>(context, "values", values, count, 1, memory_of(memory, context)).column(0);
  });
}

resolvent_matrix* assembled(const Shape& shape, const TripletPattern& pattern, const UsersEntries& entries) {
  return with_scalar(shape.scalar_type, [&]<class T>(T /*scalar*/) {
    SparseMatrix<T> matrix =
        pattern.assemble(users_values<T>(shape, entries.values, entries.count, entries.memory));
    shape.owner.context.wait();
    return new resolvent_matrix{shape, std::move(matrix), entries.count, pattern};
  });
}

/// On one rank, with indices from 0, the entries keep their order.
resolvent_matrix* copied_csr(const Shape& shape, IndexSpan offsets, IndexSpan columns, const void* values,
                             Memory where) {
  return with_scalar(shape.scalar_type, [&]<class T>(T /*scalar*/) {
    const std::span typed(static_cast<const T*>(columns.size() > 0 ? values : nullptr),
                          static_cast<std::size_t>(columns.size()));
    return new resolvent_matrix{
        shape, SparseMatrix<T>::from_csr(shape.rows, shape.cols, offsets, columns, typed, where),
        columns.size()};
  });
}

std::vector<Index> row_of_each_entry(const std::vector<Index>& offsets, Index first_row) {
  std::vector<Index> rows(offsets.back());
  for (Index row = 0; row + 1 < std::ssize(offsets); ++row)
    std::fill(rows.begin() + offsets[row], rows.begin() + offsets[row + 1], first_row + row);
  return rows;
}

resolvent_matrix* csr_matrix(const Shape& shape, const UsersIndices& row_offsets, const UsersIndices& columns,
                             const UsersEntries& entries) {
  const Context& context = shape.owner.context;
  const Memory where = columns.where;
  if (entries.base == 0 && !context.is_distributed())
    return copied_csr(shape, row_offsets.span, columns.span, entries.values, where);

  const auto [offsets, positions] = shape.owner.together([&] {
    return std::pair{checked_offsets(context, row_offsets, entries.count),
                     checked_positions(context, columns, "column", shape.cols.rows(), Negative::refused)};
  });
  if (context.is_distributed()) {
    // A rank's entries are dealt into two blocks, and only a pattern of triplets remembers where each went.
    const std::vector<Index> rows = row_of_each_entry(offsets, shape.rows.first_row());
    return assembled(shape, TripletPattern(shape.rows, shape.cols, rows, positions), entries);
  }
  if (where == Memory::host) return copied_csr(shape, offsets, positions, entries.values, where);
  return copied_csr(shape, Array<Index>(context, offsets).device_read(),
                    Array<Index>(context, positions).device_read(), entries.values, where);
}

TripletPattern coo_pattern(const Shape& shape, const UsersIndices& rows, const UsersIndices& columns) {
  constexpr TripletOptions options{.skip_negative_indices = true};
  if (rows.base == 0) return {shape.rows, shape.cols, rows.span, columns.span, rows.where, options};
  const Context& context = shape.owner.context;
  const auto own_rows = checked_positions(context, rows, "row", shape.rows.rows(), Negative::skipped);
  const auto own_columns =
      checked_positions(context, columns, "column", shape.cols.rows(), Negative::skipped);
  return {shape.rows, shape.cols, own_rows, own_columns, Memory::host, options};
}

resolvent_status create_csr(const char* function, const resolvent_context* context, Index rows, Index cols,
                            Index local_cols, resolvent_index_type offset_type, const void* row_offsets,
                            resolvent_index_type column_type, const void* columns,
                            resolvent_scalar_type scalar_type, const UsersEntries& entries,
                            resolvent_matrix** matrix) {
  return create(function, matrix, [&] {
    const Shape shape = Shape::of(*required(context, "context"), rows, cols, local_cols, scalar_type);
    const auto [offsets, positions] = context->together([&] {
      required(matrix, "matrix");
      const Memory where = checked_place(shape, entries);
      return std::pair{UsersIndices::of("row_offsets", "offset_type", offset_type, row_offsets, rows + 1,
                                        entries.base, where),
                       UsersIndices::of("columns", "column_type", column_type, columns, entries.count,
                                        entries.base, where)};
    });
    return csr_matrix(shape, offsets, positions, entries);
  });
}

enum class NewValues { replace, add };

resolvent_status change_values(const char* function, resolvent_matrix* handle, const void* values,
                               resolvent_memory memory, NewValues how) try {
  const auto change = [&]<class T>(SparseMatrix<T>& matrix) {
    const Vector<T> given = users_values<T>(handle->shape, values, handle->entries, memory);
    ++*handle->changes;
    if (const auto& pattern = handle->pattern) {
      how == NewValues::add ? pattern->add_to(matrix, given) : pattern->update(matrix, given);
    } else {
      how == NewValues::add ? matrix.values().axpy(1, given) : matrix.values().copy_from(given);
    }
    matrix.context().wait();
  };
  std::visit(change, required(handle, "matrix")->matrix);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(function);
}

}  // namespace

}  // namespace resolvent::c_api

using namespace resolvent::c_api;

resolvent_status resolvent_matrix_create_csr(const resolvent_context* context, int64_t rows, int64_t cols,
                                             int64_t entries, int index_base,
                                             resolvent_index_type offset_type, const void* row_offsets,
                                             resolvent_index_type column_type, const void* columns,
                                             resolvent_scalar_type scalar_type, const void* values,
                                             resolvent_memory memory, resolvent_matrix** matrix) {
  return create_csr(__func__, context, rows, cols, RESOLVENT_DECIDE, offset_type, row_offsets, column_type,
                    columns, scalar_type, {entries, index_base, values, memory}, matrix);
}

resolvent_status resolvent_matrix_create_split_csr(const resolvent_context* context, int64_t rows,
                                                   int64_t cols, int64_t local_cols, int64_t entries,
                                                   int index_base, resolvent_index_type offset_type,
                                                   const void* row_offsets, resolvent_index_type column_type,
                                                   const void* columns, resolvent_scalar_type scalar_type,
                                                   const void* values, resolvent_memory memory,
                                                   resolvent_matrix** matrix) {
  return create_csr(__func__, context, rows, cols, local_cols, offset_type, row_offsets, column_type, columns,
                    scalar_type, {entries, index_base, values, memory}, matrix);
}

resolvent_status resolvent_matrix_create_coo(const resolvent_context* context, int64_t rows, int64_t cols,
                                             int64_t local_cols, int64_t entries, int index_base,
                                             resolvent_index_type index_type, const void* row_indices,
                                             const void* columns, resolvent_scalar_type scalar_type,
                                             const void* values, resolvent_memory memory,
                                             resolvent_matrix** matrix) {
  return create(__func__, matrix, [&] {
    const Shape shape = Shape::of(*required(context, "context"), rows, cols, local_cols, scalar_type);
    const UsersEntries given{entries, index_base, values, memory};
    const resolvent::TripletPattern pattern = context->together([&] {
      required(matrix, "matrix");
      const resolvent::Memory where = checked_place(shape, given);
      const auto indices = [&](const char* name, const void* data) {
        return UsersIndices::of(name, "index_type", index_type, data, entries, index_base, where);
      };
      const UsersIndices own_rows = indices("row_indices", row_indices);
      return coo_pattern(shape, own_rows, indices("columns", columns));
    });
    return assembled(shape, pattern, given);
  });
}

resolvent_status resolvent_matrix_set_values(resolvent_matrix* matrix, const void* values,
                                             resolvent_memory memory) {
  return change_values(__func__, matrix, values, memory, NewValues::replace);
}

resolvent_status resolvent_matrix_add_values(resolvent_matrix* matrix, const void* values,
                                             resolvent_memory memory) {
  return change_values(__func__, matrix, values, memory, NewValues::add);
}

resolvent_status resolvent_matrix_multiply(const resolvent_matrix* matrix, resolvent_form form, int64_t count,
                                           const void* x, void* y, resolvent_memory memory) try {
  const auto multiply = [&]<class T>(const resolvent::SparseMatrix<T>& typed) {
    const Shape& shape = matrix->shape;
    const resolvent::Form which = shape.agreed_form(form);
    Output<T> product(shape.owner, "y", y, shape.output_layout(which), count, memory);
    typed.multiply(split_vectors<T>(shape.owner, "x", x, shape.input_layout(which), count, memory),
                   product.vectors(), {.left = which});
    product.hand_over();
  };
  std::visit(multiply, required(matrix, "matrix")->matrix);
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

resolvent_status resolvent_matrix_get_info(const resolvent_matrix* matrix, resolvent_info* info) try {
  *required(info, "info") = required(matrix, "matrix")->shape.info();
  info->entries = matrix->entries;
  return RESOLVENT_SUCCESS;
} catch (...) {
  return fail_with_exception(__func__);
}

void resolvent_matrix_destroy(resolvent_matrix* matrix) { delete matrix; }
