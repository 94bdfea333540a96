#pragma once

#include "compose/fieldsplit/partition.hpp"

namespace resolvent::detail {

/// The blocks Aᵢⱼ of a matrix, each copied out on the device when it is first asked for. All calls are
/// collective.
template <class T>
class FieldBlocks {
 public:
  using V = Native<T>;

  FieldBlocks(MatrixSource<T>& whole, Partition partition)
      : whole_(whole), partition_(std::move(partition)) {}

  const RowLayout& layout() const { return whole_.row_layout(); }
  const Partition& partition() const { return partition_; }
  const FieldUnknowns& field(int index) const { return partition_.fields[index]; }
  int count() const { return static_cast<int>(partition_.fields.size()); }

  MatrixSource<T>& operator()(int row, int col);
  /// The product with block (row, col) of A or of Aᴴ. Null if that has no entries.
  SharedOperator<V> product(Orientation orientation, int row, int col, int columns);

  /// Copies new values into the blocks that there are. Their operators stay in place.
  void follow_values();

 private:
  struct Block {
    SharedStorage<T> local;
    SharedStorage<T> off_rank;
    Buffer<LocalIndex> ghost_places;
    std::unique_ptr<MatrixSource<T>> source;
    bool is_multiplied = false;
  };

  Block extract(const FieldUnknowns& rows, const FieldUnknowns& cols) const;

  MatrixSource<T>& whole_;
  Partition partition_;
  std::map<std::pair<int, int>, Block> blocks_;
};

}  // namespace resolvent::detail
