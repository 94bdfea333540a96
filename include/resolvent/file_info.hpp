#pragma once

#include <functional>
#include <string_view>

#include "resolvent/types.hpp"

namespace resolvent {

/// `number_list` is any table of numbers, `harwell_boeing` covers Rutherford-Boeing too, and `numpy` is .npy
/// and .npz. An object in another archive has its own file's format.
enum class FileFormat {
  matrix_market,
  petsc_binary,
  number_list,
  harwell_boeing,
  numpy,
  matlab,
  octave_text
};

/// float, double, std::complex<float> and std::complex<double>.
enum class ScalarType { f32, f64, c64, c128 };

enum class Storage { sparse, dense };

/// All but `general` mean that the file lists one triangle, which is mirrored on reading.
enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

/// The enumerators' names.
std::string_view to_string(FileFormat format);
std::string_view to_string(ScalarType type);
std::string_view to_string(Storage storage);
std::string_view to_string(Symmetry symmetry);

constexpr bool is_complex_type(ScalarType type) {
  return type == ScalarType::c64 || type == ScalarType::c128;
}
constexpr bool is_single_precision(ScalarType type) {
  return type == ScalarType::f32 || type == ScalarType::c64;
}

/// What a file says of a matrix or vector that it holds. A vector has one column.
struct ObjectInfo {
  FileFormat format = FileFormat::matrix_market;
  ScalarType scalar = ScalarType::f64;  ///< Numbers written as text count as double precision.
  Storage storage = Storage::sparse;
  Symmetry symmetry = Symmetry::general;
  Index rows = 0;
  Index cols = 0;
  Index stored_entries = 0;  ///< As listed: before mirroring, and before repeated entries are added up.
};

/// Hears how much of a file has been taken from the disk, about every megabyte. A pipe's size is 0. It may be
/// called from any thread, by one at a time; an exception from it ends the reading.
using ReadProgress = std::function<void(Index bytes_read, Index size)>;

/// What a Matrix Market file says of its values. `automatic` is real or complex, as the scalar is.
enum class ValueField { automatic, integer, pattern };

/// A choice that the format cannot hold, or that would change the matrix, is refused.
struct WriteOptions {
  Symmetry symmetry = Symmetry::general;     ///< Matrix Market: any other lists only the lower triangle.
  ValueField field = ValueField::automatic;  ///< Matrix Market: a pattern's values must all be 1.
  bool wide_indices = false;                 ///< PETSc and .npz: 64 bits, even where 32 would do.
};

std::string_view to_string(ValueField field);

}  // namespace resolvent
