#pragma once

#include "io/contents.hpp"
#include "io/output_file.hpp"

namespace resolvent::detail {

template <Scalar T>
void write_petsc(OutputFile& file, const SparseOutput<T>& matrix);

template <Scalar T>
void write_petsc(OutputFile& file, const DenseOutput<T>& matrix);

}  // namespace resolvent::detail
