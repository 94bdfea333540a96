#pragma once

// NumPy's .npy format: a magic string, a version, the header's length, a Python dictionary, and the data.

#include <string>
#include <string_view>
#include <vector>

#include "io/array_object.hpp"

namespace resolvent::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyArray {
  std::string dtype;  ///< As in "<f8".
  bool is_column_major = false;
  std::vector<Index> shape;
  std::string_view data;
  std::shared_ptr<const void> owner;

  /// These throw BadData.
  NumberArray numbers() const;
  ScalarType scalar() const;
  /// One dimension is a column. An array that is no matrix of numbers gets an obstacle.
  ArrayObject as_object() const;
};

/// The array views the bytes. Throws BadData, also for Python objects, which would have to be unpickled.
NpyArray parse_npy(std::string_view bytes, std::shared_ptr<const void> owner = {});

}  // namespace resolvent::detail
