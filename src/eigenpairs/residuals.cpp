#include "eigenpairs/residuals.hpp"

#include "core/launch.hpp"
#include "dense/operands.hpp"
#include "eigenpairs/residual_kernels.hpp"

namespace resolvent::detail {

namespace {

/// Each kernel's sum over the rows of all ranks, with one wait for all.
template <class Kernel, class Sum = typename Kernel::Sum>
std::vector<Sum> reduce_each(Backend& backend, const Communicator& ranks, Index rows,
                             const std::vector<Kernel>& kernels) {
  std::vector<Sum> totals(kernels.size());
  if (rows > 0) {
    const int teams = backend.teams(rows, occupancy<Kernel>);
    const Mailbox<Sum> sums(backend, teams * std::ssize(kernels));
    for (Index j = 0; j < std::ssize(kernels); ++j)
      launch_teams(backend, {teams}, Reduce<Kernel>{rows, kernels[j], {&sums[j * teams], teams}});
    backend.wait();
    for (Index j = 0; j < std::ssize(kernels); ++j) totals[j] = cpu::Team::total(&sums[j * teams], teams);
  }
  ranks.add_up(std::span(totals));
  return totals;
}

}  // namespace

template <class T>
std::vector<RitzPair> measure_pairs(const Pencil<T>& pencil, const DenseMatrix<T>& x,
                                    const DenseMatrix<T>& ax, const DenseMatrix<T>& bx, DenseMatrix<T> r) {
  using V = Native<T>;
  using Forms = SumQuadraticForms<V>;
  if (x.cols() == 0) return {};
  const Vector<T> sizes_of_a = pencil.sizes_of_a().local();
  const Vector<T> sizes_of_b = pencil.sizes_of_b().local();
  Operation operation("eigenpair residuals", {}, x, ax, bx, r);
  const auto column = [&]<class Entry>(const Panel<Entry>& panel, Index j) {
    return panel.empty() ? nullptr : &panel(0, j);
  };
  const std::array panels{read_panel(operation, x), read_panel(operation, ax), read_panel(operation, bx)};
  const std::array sizes{operation.read(sizes_of_a), operation.read(sizes_of_b)};
  const Panel<V> residuals = overwrite_panel(operation, r);
  const Communicator& ranks = pencil.space().ranks();

  std::vector<Forms> forms;
  for (Index j = 0; j < x.cols(); ++j)
    forms.push_back({{column(panels[0], j), column(panels[1], j), column(panels[2], j), sizes[0], sizes[1]}});
  std::vector<RitzPair> pairs;
  std::vector<FormEigenResidual<V>> kernels;
  for (Index j = 0; const auto& sum : reduce_each(operation.backend(), ranks, x.rows(), forms)) {
    const double alpha = sum[Forms::with_sizes_of_a];
    const double beta = sum[Forms::with_sizes_of_b];
    constexpr double doubt = RitzPair::roundings_accepted * epsilon<T>;
    RitzPair pair{.with_a = sum[Forms::with_a], .with_b = sum[Forms::with_b]};
    pair.value = pair.with_a / pair.with_b;
    pair.rounding = epsilon<T> * (alpha + std::abs(pair.value) * beta) / std::abs(pair.with_b);
    pair.has_negative_a = pair.with_a < -doubt * alpha;
    pair.has_negative_b = pair.with_b < -doubt * beta;
    // An infinite eigenvalue gets no residual.
    const bool is_finite = std::abs(pair.with_b) > 4 * doubt * beta && std::isfinite(pair.value);
    kernels.push_back({forms[j].of, 0, 0, 0, 0, column(residuals, j)});
    if (is_finite) {
      const double scale = 1 / (alpha / beta + std::abs(pair.value));
      kernels.back() = {forms[j].of, pair.value, scale, 1 / alpha, 1 / beta, column(residuals, j)};
    }
    pairs.push_back(pair);
    ++j;
  }
  const std::vector<double> squares = reduce_each(operation.backend(), ranks, x.rows(), kernels);
  for (Index j = 0; j < x.cols(); ++j) {
    pairs[j].error = kernels[j].scale > 0
                         ? std::sqrt(2 * squares[j]) / std::abs(pairs[j].with_b) / kernels[j].scale
                         : std::numeric_limits<double>::infinity();
  }
  return pairs;
}

template <class T>
std::vector<RitzPair> measure_pairs(const Pencil<T>& pencil, const DenseMatrix<T>& x) {
  const DenseMatrix<T> work = pencil.space().zeros(3 * x.cols());
  const auto third = [&](Index k) { return columns_of(work, k * x.cols(), x.cols()); };
  pencil.multiply_a(x, third(0));
  pencil.multiply_b(x, third(1));
  return measure_pairs(pencil, x, third(0), third(1), third(2));
}

template <class T>
void examine_negative_square(const Pencil<T>& pencil, const DenseMatrix<T>& x) {
  if (pencil.metric() == Metric::identity) return;
  const RitzPair pair = measure_pairs(pencil, x).front();
  if (pencil.is_buckling() ? pair.has_negative_a : pair.has_negative_b) pencil.refute_metric();
}

#define RV_INSTANTIATE(T)                                                                    \
  template std::vector<RitzPair> measure_pairs(const Pencil<T>&, const DenseMatrix<T>&,      \
                                               const DenseMatrix<T>&, const DenseMatrix<T>&, \
                                               DenseMatrix<T>);                              \
  template std::vector<RitzPair> measure_pairs(const Pencil<T>&, const DenseMatrix<T>&);     \
  template void examine_negative_square(const Pencil<T>&, const DenseMatrix<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
