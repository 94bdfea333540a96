// −u″ = f on a circle, with no matrix: the product is made of vector operations on the device.
// Constants are in the null space, so f loses its mean, and u has none.

#include <cmath>
#include <iostream>
#include <numbers>
#include <resolvent/resolvent.hpp>

namespace rv = resolvent;
using Vector = rv::Vector<double>;

int main() {
  constexpr rv::Index n = 200;
  constexpr double h = 2 * std::numbers::pi / n;
  constexpr double weight = 1 / (h * h);
  const auto context = rv::Context::best();

  // y[i] = (2 x[i] − x[i + 1] − x[i − 1]) / h². A kernel of your own would take x.device_read() and
  // y.device_overwrite(), and run on context.stream().
  const auto laplacian = [&](const Vector& x, Vector& y) {
    y.axpby(2 * weight, x, 0);
    for (const rv::Index shift : {rv::Index{1}, n - 1}) {
      y.view(0, n - shift).axpy(-weight, x.view(shift, n - shift));
      y.view(n - shift, shift).axpy(-weight, x.view(0, shift));
    }
  };
  rv::Solver<double> solver(rv::LinearOperator<double>{context, n, n, laplacian},
                            "-ksp_type cg -ksp_constant_null_space");
  solver.set_monitor([](const rv::Iterate& iterate) { std::cout << to_string(iterate) << '\n'; });

  // u = exp(sin t), less its mean.
  std::vector<double> f(n);
  std::vector<double> exact(n);
  for (rv::Index i = 0; i < n; ++i) {
    const double t = h * static_cast<double>(i);
    exact[i] = std::exp(std::sin(t));
    f[i] = (std::sin(t) - std::cos(t) * std::cos(t)) * exact[i];
  }
  Vector u(context, n);
  const rv::Report report = solver.solve(Vector(context, f), u);

  Vector error(context, exact);
  error.shift(-error.sum() / n);
  error.axpy(-1, u);
  std::cout << solver.view() << to_string(report.reason) << ", with an error of " << error.norm_infinity()
            << '\n';
  return report.converged() && error.norm_infinity() < h * h ? 0 : 1;
}
