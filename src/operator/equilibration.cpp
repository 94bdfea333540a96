#include "operator/equilibration.hpp"

#include "operator/dense_constraints.hpp"
#include "operator/equilibration_kernels.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

namespace {

RowStructure structure_of(const MatrixProfile& all, Index rows) {
  RowStructure structure{
      .is_dominant = all.dominance.least >= RowProfile::weak,
      .is_strictly_dominant = all.dominance.least >= RowProfile::strict && all.has_empty_row.value == 0,
      .dominance_ratio = std::ldexp(1.0, all.least_margin.value),
      .rows_sum_to_zero = all.row_sums.least == RowProfile::vanishing,
      .has_empty_row = all.has_empty_row.value != 0};
  // A body that hangs on weak springs, or a small shift of a singular matrix, has no bound on its contrast.
  constexpr int firm_ground_bits = 10;
  const bool floats = (all.row_sums.least > firm_ground_bits && !structure.rows_sum_to_zero) ||
                      1000 * all.weakly_grounded > rows;
  // Finite elements have couplings near zero that cut no path, so those count only where all rows are
  // dominant.
  const int bits =
      std::max(all.coupled_norms.width(), structure.is_dominant ? all.weakest_coupling.value : 0);
  // K − ω²M can have an eigenvalue anywhere near zero.
  const bool may_resonate = 10 * all.shifted_down > rows;
  if (!floats && !may_resonate && !structure.has_empty_row) structure.contrast = std::ldexp(1.0, bits);
  return structure;
}

/// A dense constraint's column can be far larger than the rest of each row, as a cell's volume is beside a
/// conductivity of 1e-12. It then sets those rows' weights, and their residuals would drown in the rounding
/// of the constraint's. So that is made lighter by as many bits.
int bits_off_constraints(const MatrixProfile& all, Index rows) {
  constexpr Index harmless_bits = 8;
  if (all.long_constraints == 0 || all.long_constraints > most_dense_constraints ||
      all.has_short_constraint.value != 0)
    return 0;
  const Index bits = all.bits_of_diagonals / rows;
  return bits > harmless_bits ? static_cast<int>(bits) : 0;
}

}  // namespace

template <class V>
std::uint64_t sample_terms(const Operator<V>& matrix, Index cols, const V* u, RowWeights left,
                           RowWeights right, RealOf<V>* terms, int products) {
  Backend& backend = matrix.backend();
  const Index rows = matrix.rows();
  const Index first = matrix.ranks().total_before(cols);
  const Buffer<V> input(backend, cols);
  const Buffer<V> output(backend, rows);
  backend.zero(terms, {rows * Index{sizeof(RealOf<V>)}});
  std::uint64_t first_hash = 0;
  for (int seed = 0; seed < products; ++seed) {
    generate(backend, cols, input.data(), RandomWithin<V>{Uniform<double>(seed, first), u, right});
    matrix.apply({input.data()}, {output.data()}, {});
    const std::uint64_t hash = reduce(backend, rows, KeepLargestProduct<V>{output.data(), left, terms});
    if (seed == 0) first_hash = hash;
  }
  return first_hash;
}

template <class V>
void Equilibration<V>::follow_values(const CheckedMatrix<V>& matrix) {
  Backend& backend = matrix.product.backend();
  const Communicator& ranks = matrix.product.ranks();
  const Timed timed(backend, "solver equilibration");
  const Index rows = matrix.product.rows();
  if (exponents_.size() != rows) exponents_ = Buffer<std::int16_t>(backend, rows);
  const Buffer<RowProfile> profiles(backend, rows);
  if (matrix.blocks != nullptr) {
    if (margins_.size() != rows) margins_ = Buffer<std::int16_t>(backend, rows);
    const WholeRows<V> whole(*matrix.blocks);
    for_each_row_in_pieces(backend, whole.csr(),
                           ProfileRows<V>{whole.csr(), exponents_.data(), margins_.data(), profiles.data()});
  } else {
    const Buffer<RealOf<V>> norms(backend, rows);
    product_hash_ = sample_terms<V>(matrix.product, matrix.unknowns, nullptr, {}, {}, norms.data());
    for_each(backend, rows, ProfileSampledRows<RealOf<V>>{norms.data(), exponents_.data(), profiles.data()});
  }

  const GatherProfiles gather{exponents_.data(), margins_.data(), profiles.data()};
  MatrixProfile all = ranks.total(reduce(backend, rows, gather));
  const Index all_rows = ranks.total(rows);
  if (const int bits = matrix.is_square ? bits_off_constraints(all, all_rows) : 0; bits > 0) {
    for_each(backend, rows, LightenConstraints{profiles.data(), bits, exponents_.data()});
    all = ranks.total(reduce(backend, rows, gather));
  }
  structure_ = matrix.blocks != nullptr && matrix.is_square ? structure_of(all, all_rows) : RowStructure{};
  if (!structure_.is_strictly_dominant) margins_ = {};
  root_mean_square_ = all.weights.root() / std::sqrt(static_cast<double>(all_rows));

  // Within this span the plain norm steers well enough, and the check makes up for the rest. The offset moves
  // in steps, since graphs hold it.
  constexpr int even_span_bits = 16;
  steering_offset_.reset();
  if (all.norms.width() > even_span_bits) steering_offset_ = (all.norms.least + all.norms.greatest) / 32 * 16;
}

template <class V>
bool Equilibration<V>::is_current(const CheckedMatrix<V>& matrix) const {
  const Buffer<RealOf<V>> norms(matrix.product.backend(), matrix.product.rows());
  return matrix.product.ranks().all(
      sample_terms<V>(matrix.product, matrix.unknowns, nullptr, {}, {}, norms.data(), 1) == product_hash_);
}

template <class V>
std::optional<RowWeights> Equilibration<V>::steering_weights() const {
  return steering_offset_ ? std::optional(RowWeights{exponents_.data(), *steering_offset_}) : std::nullopt;
}

template <class V>
void Equilibration<V>::find_terms(const CheckedMatrix<V>& matrix, const V* u, RealOf<V>* terms) const {
  if (matrix.blocks == nullptr) {
    sample_terms<V>(matrix.product, matrix.unknowns, u, weights(), {}, terms);
    return;
  }
  Backend& backend = matrix.product.backend();
  const auto& [local, off_rank, plan] = *matrix.blocks;
  const Extended<V> all = matrix.with_ghosts(u);
  backend.zero(terms, {local.rows * Index{sizeof(RealOf<V>)}});
  for_each_row(backend, local, AddTerms<V>{local, all.data, weights(), terms});
  if (off_rank.entries > 0)
    for_each_row(backend, off_rank, AddTerms<V>{off_rank, all.data + local.cols, weights(), terms});
}

#define RV_INSTANTIATE(V)                                                                          \
  template class Equilibration<V>;                                                                 \
  template std::uint64_t sample_terms(const Operator<V>&, Index, const V*, RowWeights, RowWeights, \
                                      RealOf<V>*, int);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
