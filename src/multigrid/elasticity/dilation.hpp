#pragma once

// The top eigenvector of Q X = θ L X, which rigid_body_modes.hpp explains.

#include <functional>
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
  RV_KERNEL float largest() const {
    const auto larger = [](float a, float b) { return std::fmax(std::abs(a), std::abs(b)); };
    return larger(larger(larger(xx, yy), larger(zz, xy)), larger(xz, yz));
  }
};

/// A body of one material, or of a soft and a far stiffer one, whose blocks of Q differ in size.
struct Materials {
  int count = 1;
  float least_stiff = 0;    ///< Of the largest entry in a block.
  double stiff_weight = 1;  ///< A factor on the stiff material's part of Q and L.

  /// The last is the stiff one.
  RV_KERNEL int of(const SymmetricPart& block) const {
    return count > 1 && block.largest() >= least_stiff ? 1 : 0;
  }
  RV_KERNEL double weight(int material) const { return material > 0 ? stiff_weight : 1; }
};

/// A field that stretches the body alike in all directions.
struct Dilation {
  Buffer<double> memory;
  Columns<const double> coordinates;
  Sums<double, 3> centre;
  int steps = 0;
};

/// Writes Q, and L with the materials' weights. It gives the same arrays each time.
using SplitIntoPencil = std::function<Csr<double>(const Materials&)>;

/// By Knyazev's LOBPCG, with a multigrid cycle for L as the preconditioner. Q has a block for each entry of
/// L. Nothing if the eigenvector is no dilation. Collective, and blocks.
std::optional<Dilation> find_dilation(const SplitIntoPencil& split, const SymmetricPart* q,
                                      const Materials& materials, const HaloPlan& plan, int axes);

}  // namespace resolvent::detail
