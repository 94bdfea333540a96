#pragma once

// The whole library, but for resolvent/mpi.hpp.
//
// Later releases may add fields to structs and enumerators to enums, at their ends. Whatever is in the
// namespace `detail` may change.

#include "resolvent/batch_solver.hpp"
#include "resolvent/block_matrix.hpp"
#include "resolvent/context.hpp"
#include "resolvent/conversions.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "resolvent/dense_matrix.hpp"
#include "resolvent/device_scalar.hpp"
#include "resolvent/direct_solve.hpp"
#include "resolvent/eigenpairs.hpp"
#include "resolvent/error.hpp"
#include "resolvent/exchange.hpp"
#include "resolvent/io.hpp"
#include "resolvent/linear_operator.hpp"
#include "resolvent/sampled_product.hpp"
#include "resolvent/solver.hpp"
#include "resolvent/sparse_assembly.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "resolvent/sparse_matrix.hpp"
#include "resolvent/sparse_operations.hpp"
#include "resolvent/vector.hpp"
