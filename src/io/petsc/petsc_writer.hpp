#pragma once

#include "io/contents.hpp"
#include "io/ranks/shared_output.hpp"

namespace resolvent::detail {

template <Scalar T>
void write_petsc(SharedOutput& file, const SparseOutput<T>& matrix);

template <Scalar T>
void write_petsc(SharedOutput& file, const DenseOutput<T>& matrix);

}  // namespace resolvent::detail
