#pragma once

#include "factor/elimination.hpp"
#include "operator/factor_watch.hpp"
#include "options/types.hpp"

namespace resolvent::detail {

/// Throws InputError, naming the option, if one is out of range or does not go with the kind.
void check_factor_options(Preconditioner kind, const FactorOptions& options);

/// A kind of factorisation with its options, checked, and with the defaults filled in.
struct FactorPlan {
  /// Throws InputError, naming the option, if one is out of range or does not go with the kind or the matrix.
  FactorPlan(const Backend& backend, Index rows, Preconditioner own_kind, FactorOptions own_options,
             const FactorWatch& own_watch, double sor_omega = 1);

  bool is_complete() const { return is_exact(kind); }
  /// Whether the values decide which entries the factors have.
  bool has_free_fill() const { return is_complete() || options.drop_tolerance; }
  bool keeps_signs() const {
    return traits.matrix == FactorTraits::Matrix::definite || shift == Shift::positive_definite;
  }
  /// Whether this is ILU(0) or IC(0) by colours, with nothing asked of how its factors are kept.
  bool allows_reduction() const {
    return traits.eliminates && ordering == Ordering::multicolor && options.levels == 0 && !has_free_fill() &&
           options.format == SparseFormat::automatic && options.precision != Precision::single;
  }
  /// Whether a reducible matrix may be left in block triangular form, which has an order of its own.
  bool allows_blocks() const { return only_solves && !ordering && options.order.empty(); }

  /// The user's order, or that of the ordering. There must be one or the other.
  Elimination eliminate(Backend& backend, const FactorPattern& pattern) const;

  /// Whether the ordering is one that order_graph() finds.
  bool orders_graph() const {
    return ordering == Ordering::nd || ordering == Ordering::amd || ordering == Ordering::rcm;
  }
  /// For a symmetric graph. Dissection keeps any partners together. Blocks.
  Buffer<LocalIndex> order_graph(Backend& backend, const Pattern& graph, const LocalIndex* partners) const;

  Preconditioner kind;
  FactorTraits traits;
  FactorOptions options;
  const FactorWatch& watch;  ///< It must outlive the plan.
  double omega;
  Shift shift;
  /// If the matrix is made of equal dense blocks, their graph, which is then what an ordering orders.
  const FactorPattern* block_graph = nullptr;
  /// Makes `multicolor` the cyclic ordering with so many colours.
  std::optional<int> cyclic_colours;
  double least_shift = 0;            ///< Applied even with no bad pivot.
  bool is_scaled = false;            ///< As in NodeInputs.
  bool only_solves = false;          ///< Whether no one will read the factors, whose precision is then free.
  std::optional<Ordering> ordering;  ///< Empty for the user's order, or for a complete factorisation's own.
};

}  // namespace resolvent::detail
