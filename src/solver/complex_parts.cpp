// A real matrix with complex right-hand sides: their real and imaginary parts are solved side by side.

#include "solver/complex_parts.hpp"

#include <numbers>

#include "core/launch.hpp"
#include "operator/panels.hpp"
#include "resolvent/dense_matrix.hpp"
#include "solver/solver_state.hpp"

namespace resolvent::detail {

namespace {

template <class R>
Window room_for_parts(const Window& whole) {
  return {whole.row_layout(), 2 * whole.cols(), sizeof(R)};
}

/// The kernel is SplitParts or JoinParts.
template <class Kernel, class From, class To>
void copy_parts(Backend& backend, const Window& from, const Window& to) {
  const Lease source = from.lease(Memory::device, Intent::read);
  const Lease target = to.lease(Memory::device, Intent::overwrite);
  for_each(backend, from.rows() * std::min(from.cols(), to.cols()),
           Kernel{from.rows(), panel_of<const From>(source, from, 0, 1), panel_of<To>(target, to, 0, 1)});
}

/// That of the part which failed, or else which is further from its solution, with the residual of both.
Report joined_report(const Report& re, const Report& im, double re_norm, double im_norm) {
  const bool takes_im =
      re.converged() == im.converged() ? im.relative_residual > re.relative_residual : re.converged();
  Report report = takes_im ? im : re;
  report.iterations = std::max(re.iterations, im.iterations);
  report.estimated_error = re.estimated_error && im.estimated_error
                               ? std::max(re.estimated_error, im.estimated_error)
                               : std::nullopt;
  if (report.converged()) report.detail = (im.estimated_error > re.estimated_error ? im : re).detail;
  if (const double norm = std::hypot(re_norm, im_norm); norm > 0) {
    report.relative_residual =
        std::hypot(re.relative_residual * (re_norm / norm), im.relative_residual * (im_norm / norm));
  }
  return report;
}

}  // namespace

/// Two parts that each meet a relative tolerance meet it together. An absolute one must be shared.
template <class T>
std::vector<Report> SolverState<T>::solve_by_parts(const Window& b, const Window& x, Form form) {
  using R = RealOf<V>;
  const SolverOptions& options = inputs_.options();
  Backend& backend = inputs_.backend();
  const auto [parts, norms] = together([&] {
    inputs_.require_operands(b, x, form);
    x.require_writable();
    const Window b_parts = room_for_parts<R>(b);
    const Window x_parts = room_for_parts<R>(x);
    copy_parts<SplitParts<R>, Complex<R>, R>(backend, b, b_parts);
    if (options.use_initial_guess) copy_parts<SplitParts<R>, Complex<R>, R>(backend, x, x_parts);
    auto solved =
        solve_columns(b_parts, x_parts, form, options.absolute_tolerance > 0 ? 1 / std::numbers::sqrt2 : 1);
    copy_parts<JoinParts<R>, R, Complex<R>>(backend, x_parts, x);
    return std::pair(std::move(solved), showing<DenseMatrix<T>>(b_parts).column_norms().to_host());
  });
  backend.wait();

  std::vector<Report> reports;
  for (std::size_t j = 0; j < parts.size(); j += 2)
    reports.push_back(joined_report(parts[j], parts[j + 1], norms[j], norms[j + 1]));
  require_convergence(options, reports);
  return reports;
}

template std::vector<Report> SolverState<float>::solve_by_parts(const Window&, const Window&, Form);
template std::vector<Report> SolverState<double>::solve_by_parts(const Window&, const Window&, Form);

}  // namespace resolvent::detail
