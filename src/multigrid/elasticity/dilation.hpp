#pragma once

// The top eigenvector of Q X = θ L X, which rigid_body_modes.hpp explains.

#include <optional>

#include "core/buffer.hpp"
#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

class HaloPlan;

struct alignas(8) SymmetricPart {
  float xx = 0;
  float yy = 0;
  float zz = 0;
  float xy = 0;
  float xz = 0;
  float yz = 0;

  RV_KERNEL double trace() const { return double{xx} + yy + zz; }
};

/// A field that stretches the body alike in all directions.
struct Dilation {
  Buffer<double> memory;
  Columns<const double> coordinates;
  Sums<double, 3> centre;
  int steps = 0;
};

/// By Knyazev's LOBPCG, with a multigrid cycle for L as the preconditioner. Q has a block for each entry of
/// L. Nothing if the eigenvector is no dilation. Collective, and blocks.
std::optional<Dilation> find_dilation(const Csr<double>& laplacian, const SymmetricPart* q,
                                      const HaloPlan& plan, int axes);

}  // namespace resolvent::detail
