#include "sparse/assembly.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "core/operation.hpp"
#include "sparse/assembly_kernels.hpp"
#include "sparse/sparse_storage.hpp"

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

  const void* data() const { return data_; }
  Indices indices() const { return {data_, width_}; }

  /// One index, for a message.
  Index at(Index i) const {
    Index bits = 0;
    backend_.copy(&bits, static_cast<const char*>(data_) + i * width_, {width_}, Direction::to_host);
    return Indices{&bits, width_}[0];
  }

  /// Throws unless all indices lie in [0, limit). Also narrows them, if given room.
  void require_below(Index limit, const char* what, LocalIndex* narrowed = nullptr) const {
    const FirstIndex wrong = reduce(backend_, size_, CheckIndices{indices(), limit, narrowed});
    if (wrong.found()) {
      throw InputError(fmt::format("entry {} has the {} {}, but the matrix has {} {}s, counted from 0",
                                   wrong.index, what, at(wrong.index), limit, what));
    }
  }

 private:
  Backend& backend_;
  Buffer<char> copy_;
  const void* data_;
  Index size_;
  int width_;
};

void require_shape(Index rows, Index cols) {
  constexpr Index limit = std::numeric_limits<LocalIndex>::max();
  if (rows < 0 || cols < 0 || rows > limit || cols > limit) {
    throw InputError(
        fmt::format("a sparse matrix cannot be {} × {}: each size must be from 0 to {}", rows, cols, limit));
  }
}

Array<Index> checked_row_offsets(const Context& context, IndexSpan given, Memory where, Index entries) {
  const Index rows = given.size() - 1;
  const DeviceReadable staged(backend_of(context), given, where);
  Array<Index> offsets(context, rows + 1);
  const FirstIndex wrong =
      reduce(backend_of(context), rows + 1,
             CopyOffsets{staged.indices(), rows, entries, offsets.device_overwrite().data()});
  if (wrong.found()) {
    throw InputError(fmt::format("row offset {} is {}, but the offsets must rise from 0 to the {} entries",
                                 wrong.index, staged.at(wrong.index), entries));
  }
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
  Array<LocalIndex> columns(Window(context, {entries, 1, entries, sizeof(LocalIndex)},
                                   const_cast<void*>(given.data()), where, nullptr));
  DeviceReadable(backend, {columns.device_read().data(), entries}, Memory::device)
      .require_below(cols, "column");
  return columns;
}

template <class T>
Vector<T> values_of(const UserArrays<T>& given, Ownership ownership) {
  const Index entries = std::ssize(given.values);
  if (ownership == Ownership::wrap) {
    return Vector<T>::wrap(given.context, const_cast<T*>(given.values.data()), entries, given.where);
  }
  Vector<T> values(given.context, entries);
  copy_to_device(backend_of(given.context), values.device_overwrite().data(), given.values.data(),
                 entries * Index{sizeof(T)}, given.where);
  return values;
}

}  // namespace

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

template <class T>
std::shared_ptr<SparseStorage<T>> assemble_triplets(const UserArrays<T>& given) {
  using V = Native<T>;
  const Index triplets = std::ssize(given.values);
  require_shape(given.rows, given.cols);
  require_size("triplets", "the number of row indices", given.first.size(), triplets);
  require_size("triplets", "the number of column indices", given.columns.size(), triplets);
  Backend& backend = backend_of(given.context);
  const Timed timed(backend, "sparse from triplets");

  const Buffer<Index> keys(backend, triplets);
  const Buffer<Index> origins(backend, triplets);
  {
    const DeviceReadable rows(backend, given.first, given.where);
    const DeviceReadable cols(backend, given.columns, given.where);
    rows.require_below(given.rows, "row");
    cols.require_below(given.cols, "column");
    for_each(backend, triplets,
             MakeKeys{rows.indices(), cols.indices(), given.cols, keys.data(), origins.data()});
  }
  sort_by_key(backend, keys.data(), origins.data(), triplets, given.rows * given.cols);
  const Buffer<Index> positions(backend, triplets + 1);
  generate(backend, triplets, positions.data(), MarkFirsts{keys.data()});
  exclusive_scan(backend, positions.data(), triplets);
  const Index entries = read_back(backend, positions.data() + triplets);

  Array<Index> offsets(given.context, given.rows + 1);
  Array<LocalIndex> columns(given.context, entries);
  Vector<T> values(given.context, entries);
  const DeviceReadable staged(backend, given.values.data(), triplets, sizeof(T), given.where);
  generate(backend, given.rows + 1, offsets.device_overwrite().data(),
           FindRowOffsets{keys.data(), positions.data(), triplets, given.cols});
  for_each(
      backend, triplets,
      MergeTriplets<V>{keys.data(), origins.data(), positions.data(), static_cast<const V*>(staged.data()),
                       triplets, given.cols, columns.device_overwrite().data(),
                       reinterpret_cast<V*>(values.device_overwrite().data())});
  backend.wait();  // The user may free the arrays next.
  return std::make_shared<SparseStorage<T>>(given.cols, std::move(offsets), std::move(columns),
                                            std::move(values));
}

#define RV_INSTANTIATE(T)                                                                   \
  template std::shared_ptr<SparseStorage<T>> assemble_csr(const UserArrays<T>&, Ownership); \
  template std::shared_ptr<SparseStorage<T>> assemble_triplets(const UserArrays<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
