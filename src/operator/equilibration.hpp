#pragma once

#include <optional>

#include "operator/row_weights.hpp"
#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// As extended(), in memory that is kept. Collective.
template <class V>
class KeptExtension {
 public:
  explicit KeptExtension(const HaloPlan& plan)
      : plan_(plan),
        fetch_(plan, 1, HaloUse::once),
        all_(plan.backend(), plan.ghosts().own() + plan.ghosts().count()) {}

  /// The result is good until the next call.
  const V* operator()(const V* own) const {
    const Index count = plan_.ghosts().own();
    plan_.backend().copy(all_.data(), own, {count * Index{sizeof(V)}}, Direction::on_device);
    fetch_({own}, {all_.data() + count});
    return all_.data();
  }

 private:
  const HaloPlan& plan_;
  GhostFetch<V> fetch_;
  Buffer<V> all_;
};

/// A system's matrix, as the check sees it.
template <class V>
struct CheckedMatrix {
  const Operator<V>& product;
  const SplitCsr<V>* blocks;  ///< The arrays behind the product. Null for an operator.
  Index unknowns;             ///< On this rank.
  bool is_square;
  const KeptExtension<V>* extension = nullptr;  ///< On several ranks, where every residual needs one.

  /// x, followed by its ghosts if it has any. There must be blocks. Collective.
  Extended<V> with_ghosts(const V* x) const {
    if (extension != nullptr) return {.data = (*extension)(x)};
    return blocks->plan != nullptr ? extended(*blocks->plan, x) : Extended<V>{.data = x};
  }
};

/// What the entries of a square matrix say of its conditioning. The defaults say nothing.
struct RowStructure {
  bool is_dominant = false;           ///< Each row has |aᵢᵢ| ≥ Σⱼ |aᵢⱼ| over the other columns.
  bool is_strictly_dominant = false;  ///< Each row has a margin there.
  double dominance_ratio = 0;         ///< The most that a norm is over that margin.
  bool rows_sum_to_zero = false;
  bool has_empty_row = false;
  /// How much weaker than the others some coupling is, or some row's tie to the ground. An eigenvalue can lie
  /// that far below those of a uniform material, where a residual hardly shows it.
  double contrast = std::numeric_limits<double>::infinity();
};

/// The rows' weights W, which give each row of W A a 1-norm between ½ and 1, or less for a dense constraint.
/// An operator's are estimated from products with random vectors. The calls that do work are collective, and
/// block.
template <class V>
class Equilibration {
 public:
  /// Takes up the matrix's current values. The weights keep their memory.
  void follow_values(const CheckedMatrix<V>& matrix);
  /// Whether an operator still gives the product that it gave then.
  bool is_current(const CheckedMatrix<V>& matrix) const;

  RowWeights weights() const { return {exponents_.data()}; }
  /// The same around 1, if the rows differ enough for a method to need them.
  std::optional<RowWeights> steering_weights() const;
  double root_mean_square_weight() const { return root_mean_square_; }

  const RowStructure& structure() const { return structure_; }
  /// For a strictly dominant matrix: at least the reciprocals of the rows' margins. A row that is all but its
  /// diagonal has its own weight here, which is at least half of that.
  RowWeights margin_weights() const { return {margins_.data()}; }

  /// terms = W |A| |u|
  void find_terms(const CheckedMatrix<V>& matrix, const V* u, RealOf<V>* terms) const;

 private:
  Buffer<std::int16_t> exponents_;
  Buffer<std::int16_t> margins_;
  RowStructure structure_;
  std::optional<int> steering_offset_;
  double root_mean_square_ = 1;
  std::uint64_t product_hash_ = 0;
};

/// terms ≈ `left` |A| `right` |u|, from a few products with random vectors. With no u it takes ones. Returns
/// a hash of this rank's part of the first product. Collective.
template <class V>
std::uint64_t sample_terms(const Operator<V>& matrix, Index cols, const V* u, RowWeights left,
                           RowWeights right, RealOf<V>* terms, int products = 4);

}  // namespace resolvent::detail
