// Dense products, factorisations and solves on the GPU, beside cuBLAS and cuSOLVER called directly.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <optional>

#include "dense_vendor.hpp"
#include "resolvent/dense_factorisations.hpp"
#include "resolvent/error.hpp"
#include "timing.hpp"

namespace resolvent::bench {
namespace {

using Matrix = DenseMatrix<double>;
using Work = std::function<void()>;

void print_comparison(std::string_view name, double ours, double vendors) {
  fmt::print("{:<24}{:>12.3f}{:>12.3f}{:>16.3f}\n", name, ours * 1e3, vendors * 1e3, ours / vendors);
}

/// The two take turns, so that they see the same clocks. `prepare` is not timed.
void compare(const Context& context, std::string_view name, const Work& ours, const Work& vendors,
             const Work& prepare) {
  constexpr int rounds = 5;
  std::array<double, rounds> our_times{};
  std::array<double, rounds> vendor_times{};
  for (int round = -1; round < rounds; ++round) {
    our_times[std::max(round, 0)] = seconds_once(context, ours);
    prepare();
    vendor_times[std::max(round, 0)] = seconds_once(context, vendors);
  }
  std::ranges::sort(our_times);
  std::ranges::sort(vendor_times);
  print_comparison(name, our_times[rounds / 2], vendor_times[rounds / 2]);
}

void compare_solves(const Matrix& a, Matrix& factors, DenseVendor& vendor) {
  const Context& context = a.context();
  const DenseLu lu(a);
  factors.copy_from(a);
  vendor.lu(factors);
  Vector<double> b(context, a.rows());
  Vector<double> ours(context, a.rows());
  Vector<double> vendors(context, a.rows());
  b.set(1);
  std::string errors;
  for (const auto& [form, name] :
       {std::pair{Form::plain, "plain"}, {Form::transposed, "transposed"}, {Form::adjoint, "adjoint"}}) {
    print_comparison(fmt::format("LU solve, {}", name),
                     seconds_per_call(context, [&, form = form] { lu.solve(b, ours, form); }),
                     seconds_per_call(context, [&, form = form] {
                       vendors.copy_from(b);
                       vendor.lu_solve(factors, form, vendors);
                     }));
    const auto backward_error = [&, form = form](const Vector<double>& x) {
      Vector<double> residual = b.duplicate();
      a.multiply(x, residual, {.form = form, .alpha = -1, .beta = 1});
      return residual.norm() / (a.norm() * x.norm());
    };
    errors += fmt::format("{:<24}{:>12.1e}{:>12.1e}\n", name, backward_error(ours), backward_error(vendors));
  }
  fmt::print("\n{:<24}{:>12}{:>12}\n{}", "backward error", "ours", "vendor", errors);
}

void compare_with_vendor(const Context& context, Index n) {
  Matrix a(context, n, n);
  Matrix b(context, n, n);
  Matrix c(context, n, n);
  a.set_random(1);
  b.set_random(2);
  b.shift(static_cast<double>(n));  // Makes its lower triangle that of a positive definite matrix.
  DenseVendor vendor(c);

  // Our factorisations include their copy of the matrix and their checks. The vendor's work in place.
  fmt::print("{:<24}{:>12}{:>12}{:>16}\n", "", "ours, ms", "vendor, ms", "ours / vendor");
  compare(
      context, "gemm", [&] { a.multiply(b, c); }, [&] { vendor.multiply(a, b, c); }, [] {});
  compare(
      context, "LU", [&] { DenseLu{a}; }, [&] { vendor.lu(c); }, [&] { c.copy_from(a); });
  compare(
      context, "Cholesky", [&] { DenseCholesky{b}; }, [&] { vendor.cholesky(c); }, [&] { c.copy_from(b); });
  compare(
      context, "QR", [&] { DenseQr{a}; }, [&] { vendor.qr(c); }, [&] { c.copy_from(a); });
  compare_solves(a, c, vendor);
}

void measure_bandwidths(const Context& context, Index n) {
  Matrix a(context, n, n);
  Matrix b(context, n, n);
  Vector<double> x(context, n);
  Vector<double> y(context, n);
  a.set_random(1);
  x.set(1);
  const double copy = copy_bandwidth(context);
  fmt::print("\n{:<24}{:>12}{:>12}\n", "", "GB/s", "of a copy");
  const auto measure = [&](std::string_view name, int passes, const Work& work) {
    const double rate =
        passes * static_cast<double>(n * n * sizeof(double)) / seconds_per_call(context, work);
    fmt::print("{:<24}{:>12.0f}{:>11.0f}%\n", name, rate / 1e9, 100 * rate / copy);
  };
  measure("copy", 2, [&] { b.copy_from(a); });
  measure("transpose", 2, [&] { b.copy_from(a, Form::transposed); });
  measure("axpy", 3, [&] { b.axpy(0.5, a); });
  measure("scale rows", 2, [&] { b.scale_rows(x); });
  measure("Frobenius norm", 1, [&] { a.norm(); });
  measure("1-norm", 1, [&] { a.norm_1(); });
  measure("infinity-norm", 1, [&] { a.norm_infinity(); });
  measure("times a vector", 1, [&] { a.multiply(x, y); });
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) {
  using namespace resolvent;
  Index n = 16'384;
  CLI::App app("Times dense operations in double precision on the GPU, beside cuBLAS and cuSOLVER.");
  app.add_option("--size", n, "The order of the matrices")
      ->check(CLI::Range(1, 46'340))
      ->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  try {
    const Context context = Context::gpu();
    fmt::print("{}, n = {}\n\n", context.description(), n);
    bench::compare_with_vendor(context, n);
    bench::measure_bandwidths(context, n);
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
