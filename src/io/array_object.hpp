#pragma once

// A matrix or vector whose arrays lie in memory, with the types and the layout that its file gave them.

#include <memory>
#include <string>
#include <vector>

#include "io/contents.hpp"

namespace resolvent::detail {

enum class NumberKind { signed_integer, unsigned_integer, floating_point };

/// Reads one number, which need not be aligned.
using NumberLoader = double (*)(const char*);

/// Null if no such type exists. `swapped` means that the bytes are in the opposite order to this machine's.
NumberLoader number_loader(NumberKind kind, Index bytes, bool swapped = false);

/// A view of numbers of any type, which keeps their owner alive.
struct NumberArray {
  NumberLoader load = nullptr;
  Index count = 0;
  Index stride = 0;  ///< In bytes.
  const char* real = nullptr;
  const char* imaginary = nullptr;
  std::shared_ptr<const void> owner;

  /// `imaginary` is empty, or as long as `real`.
  static NumberArray holding(std::vector<double> real, std::vector<double> imaginary = {});

  double operator[](Index k) const { return load(real + k * stride); }
  double imaginary_part(Index k) const { return imaginary != nullptr ? load(imaginary + k * stride) : 0; }
};

/// The sparse layouts are SciPy's. BSR with blocks of 1 × 1 is CSR.
enum class ArrayLayout { row_major, column_major, bsr, csc, coo, dia };

struct ArrayObject {
  std::string name;      ///< Of the variable, if the format has names.
  std::string obstacle;  ///< Why the variable is no matrix of numbers. If it is set, nothing below is.
  ObjectInfo info;
  ArrayLayout layout = ArrayLayout::row_major;
  NumberArray values;
  NumberArray pointers;  ///< BSR and CSC: where each line starts. COO: the rows.
  NumberArray indices;   ///< BSR and COO: the columns. CSC: the rows. DIA: the diagonals' offsets.
  Index block_rows = 1;
  Index block_cols = 1;
};

/// Sets the sizes, the storage and the count of entries, once the layout and the values are set. Throws
/// BadData.
void set_shape(ArrayObject& object, Index rows, Index cols);

/// Checks every index and value. Throws BadData.
template <Scalar T>
Contents<T> contents_of(const ArrayObject& object);

}  // namespace resolvent::detail
