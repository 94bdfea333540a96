#include "eigenpairs/choice.hpp"

#include <algorithm>

#include "eigenpairs/lanczos.hpp"
#include "eigenpairs/lobpcg.hpp"
#include "solver/automatic/likely_iterations.hpp"

namespace resolvent::detail {

namespace {

/// An attempt, with what it is expected to take.
struct PricedAttempt {
  EigenAttempt attempt;
  double set_up = 0;
  double step = 0;
  double steps = 0;

  double seconds() const { return set_up + steps * step; }
};

class EigenCosts {
 public:
  EigenCosts(const ProblemSize& size, const DeviceRates& rates, const MatrixTraits& traits,
             const Growth& growth, Index count)
      : size_(size),
        rates_(rates),
        model_(size, rates),
        likely_(size, traits, growth),
        growth_(growth),
        count_(count) {}

  /// A second factorisation counts the eigenvalues. Empty if the factors would be too large.
  std::optional<PricedAttempt> shift_invert() const {
    FactorSize factors = model_.likely_factors(growth_, false);
    // An expander has no small separator, so a good part of its factors is dense.
    if (growth_.dimension == Growth::expander) {
      const double dense_rows = static_cast<double>(size_.rows) / 4;
      factors = {std::max(factors.entries, dense_rows * dense_rows / 2),
                 std::max(factors.operations, dense_rows * dense_rows * dense_rows / 3)};
    }
    if (!model_.allows(factors)) return std::nullopt;
    const SolverCost cost = model_.direct(factors, false);
    return PricedAttempt{{EigenMethod::shift_invert},
                         2 * cost.set_up,
                         cost.iteration + lanczos().step,
                         3 * static_cast<double>(count_) + 20};
  }

  /// It takes about twice CG's iterations. Each passes some 40 times over a block, and waits for the host.
  PricedAttempt lobpcg(Preconditioner kind) const {
    const Index block = lobpcg_block_size(count_);
    const SolverCost cost = model_.iterative(Method::cg, kind, static_cast<int>(std::min<Index>(block, 4)));
    const auto columns = static_cast<double>(block);
    const double products =
        50 * columns * columns * static_cast<double>(size_.rows) * (size_.is_complex ? 4 : 1);
    const double dense = passes(40 * columns, 100) + products / rates_.operations_per_second / size_.ranks +
                         operations_on_host(300 * columns * columns * columns);
    const double steps = kind == Preconditioner::gamg ? 2 * likely_.multigrid() : likely_.jacobi();
    return {{EigenMethod::lobpcg, kind}, cost.set_up, 0.8 * columns * cost.iteration + dense, steps};
  }

  /// How many steps it needs depends on gaps that nothing shows.
  PricedAttempt lanczos() const {
    const auto basis = static_cast<double>(default_basis_size(count_));
    const double product = model_.iterative(Method::cg, Preconditioner::none).iteration;
    return {{EigenMethod::lanczos}, 0, product + passes(2 * basis, 40), 2 * basis};
  }

 private:
  double passes(double vectors, double launches) const {
    return vectors * static_cast<double>(size_.rows * size_.scalar_bytes) / rates_.bytes_per_second /
               size_.ranks +
           launches * rates_.seconds_per_launch;
  }
  static double operations_on_host(double operations) {
    constexpr double operations_per_second = 5e9;
    return operations / operations_per_second;
  }

  ProblemSize size_;
  DeviceRates rates_;
  CostModel model_;
  LikelyIterations likely_;
  Growth growth_;
  Index count_;
};

/// At the far end of the spectrum Lanczos needs no preconditioner. At the near end it would need solves with
/// B, and cannot cope with penalty rows.
template <class T>
EigenAttempt plain_attempt(const Pencil<T>& pencil, const EigenRequest& request) {
  const bool is_near_end = request.end > 0 || pencil.looks_definite_at(request.end);
  const bool needs_lobpcg = is_near_end && (pencil.b() != nullptr || pencil.has_stiff_rows());
  return {request.method.value_or(needs_lobpcg ? EigenMethod::lobpcg : EigenMethod::lanczos),
          Preconditioner::none};
}

/// The iterations that suit the pencil, from weak to strong.
template <class T>
std::vector<PricedAttempt> iterative_attempts(const Pencil<T>& pencil, const EigenRequest& request,
                                              const EigenCosts& costs) {
  if (!pencil.looks_definite_at(request.end)) {
    const EigenAttempt plain = plain_attempt(pencil, request);
    PricedAttempt priced =
        plain.method == EigenMethod::lanczos ? costs.lanczos() : costs.lobpcg(Preconditioner::jacobi);
    constexpr double steps_for_an_estimate = 30;
    priced.steps = plain.method == EigenMethod::lanczos ? priced.steps : steps_for_an_estimate;
    priced.attempt = plain;
    return {priced};
  }
  PricedAttempt multigrid = costs.lobpcg(Preconditioner::gamg);
  const PricedAttempt jacobi = costs.lobpcg(Preconditioner::jacobi);
  if (request.has_hints) multigrid.attempt.preconditioner.reset();
  if (request.has_hints || multigrid.seconds() <= jacobi.seconds()) return {multigrid};
  return {jacobi, multigrid};
}

}  // namespace

template <class T>
std::vector<EigenAttempt> plan_attempts(const Pencil<T>& pencil, const EigenRequest& request) {
  if (request.method == EigenMethod::shift_invert) return {{EigenMethod::shift_invert}};
  if (request.method == EigenMethod::lanczos || !pencil.has_entries())
    return {plain_attempt(pencil, request)};

  const Context& context = pencil.space().context();
  const SparseMatrix<T>& a = *pencil.a().matrix();
  const EigenCosts costs({a.rows(), a.entries(), sizeof(T), is_complex<T>, context.ranks()},
                         rates_of(backend_of(context)), pencil.a().traits(), pencil.a().growth(),
                         request.count);
  std::vector<PricedAttempt> priced = iterative_attempts(pencil, request, costs);
  if (const auto direct = costs.shift_invert();
      direct && request.may_factor && !request.method && !pencil.has_constraints()) {
    // Factors are the surer way, and count the eigenvalues too.
    constexpr double doubt = 1.25;
    constexpr double negligible_seconds = 0.02;
    if (pencil.looks_definite_at(request.end)) {
      std::erase_if(priced, [&](const PricedAttempt& other) {
        return direct->seconds() < doubt * other.seconds() + negligible_seconds;
      });
    }
    priced.push_back(*direct);
  }

  std::vector<EigenAttempt> attempts;
  for (std::size_t k = 0; k < priced.size(); ++k) {
    attempts.push_back(priced[k].attempt);
    if (k + 1 == priced.size()) break;
    attempts.back().most_steps =
        std::llround(std::max(priced[k + 1].seconds() / priced[k].step, 2 * priced[k].steps));
  }
  // Lanczos loses the pairs that come after those of a few penalty rows.
  if (!request.method && pencil.has_stiff_rows() && attempts.front().method == EigenMethod::lanczos)
    attempts.push_back({EigenMethod::lobpcg, Preconditioner::none});
  pencil.space().ranks().broadcast(attempts, 0);
  return attempts;
}

#define RV_INSTANTIATE(T) \
  template std::vector<EigenAttempt> plan_attempts(const Pencil<T>&, const EigenRequest&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
