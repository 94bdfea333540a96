#include "sparse/assembly/assembly.hpp"

#include <fmt/core.h>

#include "core/launch.hpp"
#include "core/operation.hpp"
#include "sparse/derived/derived.hpp"

namespace resolvent::detail {

namespace {

void copy_to_device(Backend& backend, void* target, const void* source, Index bytes, Memory where) {
  if (bytes == 0) return;
  if (source == nullptr) throw InputError("an array of the sparse matrix is a null pointer");
  backend.require_location(source, where);
  backend.copy(target, source, {bytes}, where == Memory::host ? Direction::to_device : Direction::on_device);
}

/// One of the user's arrays, where kernels can read it: in place if it is on the device already.
class DeviceReadable {
 public:
  DeviceReadable(Backend& backend, const void* data, Index size, int width, Memory where)
      : backend_(backend), data_(data), size_(size), width_(width) {
    const bool in_place = where == Memory::device || !backend.is_accelerator();
    if (in_place && data != nullptr && reinterpret_cast<std::uintptr_t>(data) % width == 0) {
      backend.require_location(data, where);
      return;
    }
    copy_ = Buffer<char>(backend, size * width);
    copy_to_device(backend, copy_.data(), data, copy_.bytes(), where);
    data_ = copy_.data();
  }

  DeviceReadable(Backend& backend, IndexSpan indices, Memory where)
      : DeviceReadable(backend, indices.data(), indices.size(), indices.width(), where) {}

  Indices indices() const { return {data_, width_}; }

  /// One index, for a message.
  Index at(Index i) const {
    Index bits = 0;
    backend_.copy(&bits, static_cast<const char*>(data_) + i * width_, {width_}, Direction::to_host);
    return Indices{&bits, width_}[0];
  }

  /// Throws unless all indices lie in [0, limit), or are skipped. Also narrows them, if given room.
  void require_below(Index limit, const char* what, LocalIndex* narrowed = nullptr,
                     bool skips_negative = false) const {
    const FirstIndex wrong =
        reduce(backend_, size_, CheckIndices{indices(), limit, narrowed, skips_negative});
    if (wrong.found()) refuse_index(wrong.index, what, at(wrong.index), limit);
  }

 private:
  Backend& backend_;
  Buffer<char> copy_;
  const void* data_;
  Index size_;
  int width_;
};

Array<Index> checked_row_offsets(const Context& context, IndexSpan given, Memory where, Index entries) {
  const Index rows = given.size() - 1;
  const DeviceReadable staged(backend_of(context), given, where);
  Array<Index> offsets(context, rows + 1);
  const FirstIndex wrong =
      reduce(backend_of(context), rows + 1,
             CopyOffsets{staged.indices(), rows, entries, offsets.device_overwrite().data()});
  if (wrong.found()) refuse_row_offset(wrong.index, staged.at(wrong.index), entries);
  return offsets;
}

Array<LocalIndex> checked_columns(const Context& context, IndexSpan given, Memory where, Index cols,
                                  Ownership ownership) {
  Backend& backend = backend_of(context);
  const Index entries = given.size();
  if (ownership == Ownership::copy || given.width() != sizeof(LocalIndex)) {
    Array<LocalIndex> columns(context, entries);
    DeviceReadable(backend, given, where).require_below(cols, "column", columns.device_overwrite().data());
    return columns;
  }
  // Nothing writes to a matrix's columns.
  auto columns = showing<Array<LocalIndex>>(Window(context, {entries, 1, entries, sizeof(LocalIndex)},
                                                   const_cast<void*>(given.data()), where, nullptr));
  DeviceReadable(backend, {columns.device_read().data(), entries}, Memory::device)
      .require_below(cols, "column");
  return columns;
}

template <class T>
Vector<T> values_of(const UserArrays<T>& given, Ownership ownership) {
  if (ownership == Ownership::copy) return copied_values(given.context, given.values, given.where);
  return Vector<T>::wrap(given.context, const_cast<T*>(given.values.data()), std::ssize(given.values),
                         given.where);
}

}  // namespace

void refuse_index(Index entry, const char* what, Index index, Index limit) {
  throw InputError(fmt::format("entry {} has the {} {}, but the matrix has {} {}s, counted from 0", entry,
                               what, index, limit, what));
}

void refuse_row_offset(Index row, Index offset, Index entries) {
  throw InputError(fmt::format("row offset {} is {}, but the offsets must rise from 0 to the {} entries", row,
                               offset, entries));
}

template <class T>
Vector<T> copied_values(const Context& context, std::span<const T> values, Memory where) {
  Vector<T> copy(context, std::ssize(values));
  copy_to_device(backend_of(context), copy.device_overwrite().data(), values.data(),
                 copy.size() * Index{sizeof(T)}, where);
  return copy;
}

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_csr(const UserArrays<T>& given, Ownership ownership) {
  const Index entries = std::ssize(given.values);
  require_shape(given.rows, given.cols);
  require_size("a CSR matrix", "the number of row offsets", given.first.size(), given.rows + 1);
  require_size("a CSR matrix", "the number of column indices", given.columns.size(), entries);
  const Timed timed(backend_of(given.context), "sparse from CSR");

  Array<Index> offsets = checked_row_offsets(given.context, given.first, given.where, entries);
  Array<LocalIndex> columns =
      checked_columns(given.context, given.columns, given.where, given.cols, ownership);
  Vector<T> values = values_of(given, ownership);
  given.context.wait();  // The user may free the arrays next.
  return std::make_shared<SparseStorage<T>>(given.cols, std::move(offsets), std::move(columns),
                                            std::move(values));
}

MappedPattern analyse_triplets(const Context& context, Index rows, Index cols, IndexSpan row_indices,
                               IndexSpan column_indices, Memory where, bool skips_negative) {
  require_shape(rows, cols);
  const Index triplets = row_indices.size();
  require_size("triplets", "the number of column indices", column_indices.size(), triplets);
  const DeviceReadable staged_rows(backend_of(context), row_indices, where);
  const DeviceReadable staged_cols(backend_of(context), column_indices, where);
  staged_rows.require_below(rows, "row", nullptr, skips_negative);
  staged_cols.require_below(cols, "column", nullptr, skips_negative);
  return merged_triplets(context, rows, cols, staged_rows.indices(), staged_cols.indices(), triplets,
                         skips_negative);
}

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_triplets(const UserArrays<T>& given) {
  require_size("triplets", "the number of row indices", given.first.size(), std::ssize(given.values));
  const Timed timed(backend_of(given.context), "sparse from triplets");
  const MappedPattern pattern =
      analyse_triplets(given.context, given.rows, given.cols, given.first, given.columns, given.where);
  auto matrix = matrix_on<T>(pattern);
  gather_values(pattern, values_of(given, Ownership::copy), shared(matrix->values()));
  given.context.wait();  // The user may free the values next.
  return matrix;
}

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_diagonal(const Vector<T>& d) {
  const Index size = d.size();
  require_shape(size, size);
  Array<Index> offsets(d.context(), size + 1);
  Array<LocalIndex> columns(d.context(), size);
  for_each(backend_of(d.context()), size + 1,
           ListDiagonal{size, offsets.device_overwrite().data(), columns.device_overwrite().data()});
  Vector<T> values(d.context(), size);
  values.copy_from(d);
  return std::make_shared<SparseStorage<T>>(size, std::move(offsets), std::move(columns), std::move(values));
}

#define RV_INSTANTIATE(T)                                                                   \
  template Vector<T> copied_values(const Context&, std::span<const T>, Memory);             \
  template std::shared_ptr<SparseStorage<T>> assemble_csr(const UserArrays<T>&, Ownership); \
  template std::shared_ptr<SparseStorage<T>> assemble_triplets(const UserArrays<T>&);       \
  template std::shared_ptr<SparseStorage<T>> assemble_diagonal(const Vector<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
