#include "solver/automatic/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "ordering/orderings.hpp"

namespace resolvent::detail {

CostModel CostModel::of_matrix(Index rows, Index entries) const {
  return {{rows, entries, size_.scalar_bytes, size_.is_complex, size_.ranks}, rates_};
}

double CostModel::row_length() const {
  return static_cast<double>(size_.entries) / static_cast<double>(std::max<Index>(size_.rows, 1));
}

double CostModel::seconds(const Passes& passes, int ranks) const {
  const double bytes = passes.matrix * static_cast<double>(size_.entries * (size_.scalar_bytes + 4)) +
                       passes.vector * static_cast<double>(size_.rows * size_.scalar_bytes);
  return bytes / rates_.bytes_per_second / ranks + passes.launches * rates_.seconds_per_launch;
}

/// All pack the matrix. An accelerator colours it for incomplete factors, in more rounds if rows are longer.
auto CostModel::set_up_of(Preconditioner kind) const -> Passes {
  const bool on_accelerator = rates_.is_accelerator;
  switch (type_of(kind).properties.reach) {
    case Reach::global:
      return on_accelerator ? Passes{240, 200, 800} : Passes{200, 3000, 800};
    case Reach::local:
      return on_accelerator ? Passes{std::min(10 * row_length(), 300.0), 0, 130} : Passes{60, 400, 130};
    default:
      return {8, 10, 30};
  }
}

/// CG reads the matrix once, and nine vectors, in a launch and a half. A basis adds about fifteen vectors,
/// read twice. A preconditioner declares its cost in products. Multigrid's refresh takes three tenths of its
/// set-up.
SolverCost CostModel::iterative(Method method, Preconditioner kind, int panel) const {
  const MethodType& type = type_of(method);
  const PreconditionerProperties& m = type_of(kind).properties;
  // A stencil of seven points takes two colours, so an accelerator's incomplete factors need no sweeps.
  const bool has_two_colours = rates_.is_accelerator && m.reach == Reach::local && row_length() <= 7;
  const double cost = has_two_colours ? 0.5 : m.cost;
  const double products = type.products * (1 + cost);
  const Passes iteration{products / panel,
                         9 * type.products + 4 * type.products * cost + (type.keeps_basis ? 30 : 0),
                         (1.5 + 3 * (products - 1) + (type.keeps_basis ? 3 : 0)) / panel};
  const double set_up = seconds(set_up_of(kind), size_.ranks);
  return {set_up, m.reach == Reach::global ? 0.3 * set_up : set_up, seconds(iteration, size_.ranks)};
}

/// One thread of the host orders a small matrix by minimum degree, also for an accelerator.
double CostModel::analysis() const {
  if (size_.rows <= host::few_rows) return CostModel(size_, rates_of_host(1)).seconds({40, 500, 300}, 1);
  return seconds(rates_.is_accelerator ? Passes{100, 20'000, 5000} : Passes{70, 2000, 100}, 1);
}

/// One rank does it all. Each entry of the factors is assembled, copied and scaled along the way, which is
/// quicker in the cache. Four columns share a sweep.
SolverCost CostModel::direct(const FactorSize& factors, bool has_upper, int panel) const {
  const double pass = factors.entries * (size_.is_complex ? 16 : 8) / rates_.bytes_per_second;
  constexpr double passes_on_accelerator = 60;
  constexpr double passes_in_memory = 40;
  constexpr double passes_in_cache = 15;
  const double passes_on_host = size_.rows <= host::few_rows ? passes_in_cache : passes_in_memory;
  const double share_of_peak =
      rates_.is_accelerator ? 1.2 : 0.67;  // Tensor cores pass the peak of the others.
  const Passes gathering{.matrix = 20, .vector = 100, .launches = rates_.is_accelerator ? 1000.0 : 100.0};
  const double numeric = (rates_.is_accelerator ? passes_on_accelerator : passes_on_host) * pass +
                         factors.operations / (share_of_peak * rates_.operations_per_second) +
                         seconds(gathering, 1);
  const double sweeps =
      1.4 * (has_upper ? 1 : 2) * pass / std::min(panel, 4) + seconds({2, 20, 100.0 / panel}, 1);
  return {analysis() + numeric, numeric, sweeps};
}

double CostModel::growth_probe() const { return seconds({0, 1, 40}, 1); }

/// With m entries a row in d dimensions, the top separator has about s = (m nᵈ⁻¹)^(1/d) rows. Its dense block
/// takes s³ operations, and the rest of the tree a fixed multiple of that (George, SIAM J. Numer. Anal. 10,
/// 1973). The frontier shows what m does not: the width of a band, or the thickness of a shell. The
/// separators of an expander may be anything, so it is taken for a plane until it has been ordered.
FactorSize CostModel::likely_factors(const Growth& growth, bool has_upper) const {
  const auto n = static_cast<double>(size_.rows);
  const auto entries = static_cast<double>(size_.entries);
  FactorSize size{1.3 * std::pow(n * entries, 2.0 / 3), 0.3 * n * entries};
  const auto at_most = [&](const FactorSize& other) {
    if (other.operations < size.operations) size = other;
  };
  if (growth.dimension == 1) {
    const double band = std::max(row_length() / 2, growth.frontier / 4);
    at_most({n * band, n * band * band});
  } else if (growth.dimension != 3) {
    const double separator = std::max(std::sqrt(entries), growth.dimension == 2 ? 0.4 * growth.frontier : 0);
    at_most({0.3 * separator * separator * std::log2(n + 2), std::pow(separator, 3)});
  }
  const double triangles = has_upper ? 2 : 1;
  return {triangles * std::min(size.entries, n * n / 2),
          triangles * size.operations * (size_.is_complex ? 4 : 1)};
}

bool CostModel::allows(const FactorSize& factors) const {
  const FactorSize most = rates_.is_accelerator ? FactorSize{5e9, 4e14} : FactorSize{3e8, 4e12};
  return factors.entries <= most.entries && factors.operations <= most.operations;
}

}  // namespace resolvent::detail
