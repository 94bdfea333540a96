#pragma once

#include "io/contents.hpp"
#include "io/ranks/shared_output.hpp"

namespace resolvent::detail {

/// The CSR arrays, as scipy.sparse.load_npz reads them. The file must be a zip archive.
template <Scalar T>
void write_numpy(SharedOutput& file, const SparseOutput<T>& matrix);

/// One column has one dimension. In a zip archive the array is called arr_0, as numpy.savez would call it.
template <Scalar T>
void write_numpy(SharedOutput& file, const DenseOutput<T>& matrix);

}  // namespace resolvent::detail
