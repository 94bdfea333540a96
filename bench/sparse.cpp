// The sparse product and the Krylov iterations, beside cuSPARSE and cuBLAS on the GPU, or Eigen on the CPU.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "sparse_peer.hpp"
#include "system.hpp"
#include "timing.hpp"

namespace resolvent::bench {
namespace {

/// The bytes that the log counts for the operations whose names start with one of the prefixes.
double logged_bytes(const Context& context, std::initializer_list<std::string_view> prefixes,
                    const std::function<void()>& work) {
  context.start_log();
  work();
  double bytes = 0;
  for (const LogEntry& entry : context.stop_log().entries) {
    for (const std::string_view prefix : prefixes)
      bytes += entry.operation.starts_with(prefix) ? entry.bytes : 0;
  }
  return bytes;
}

class Benchmark : System {
 public:
  Benchmark(const Context& on, const std::string& path, double copy_bandwidth)
      : System(on, path), copy_(copy_bandwidth) {}

  /// Returns the speed-up over the peer.
  double time_product() {
    Vector<double> y(context, matrix.rows());
    SparseMatrix<double> a = fresh();
    const double from_csr = seconds_per_call(context, [&] {
      a.values_changed();  // So that it never packs itself.
      a.multiply(b, y);
    });
    double packing = INFINITY;
    bool packed = false;
    for (int repeat = 0; repeat < 3; ++repeat) {
      a = fresh();
      packing = std::min(packing, seconds_once(context, [&] { packed = a.pack(); }));
    }
    const auto multiply = [&] { a.multiply(b, y); };
    const double ours = seconds_per_call(context, multiply, context.device() == Device::gpu ? 0.01 : 0.1);
    const double peers = peer_->product_seconds();
    print_row("product", ours, peers, logged_bytes(context, {"sparse product"}, multiply),
              packed ? fmt::format("{:.1f} µs from CSR; packing costs {:.1f} products", 1e6 * from_csr,
                                   packing / ours)
                     : fmt::format("not packed; deciding costs {:.1f} products", packing / ours));

    y.axpy(-1, peer_->product());
    if (!(y.norm() <= 1e-12 * peer_->product().norm())) throw Error("the two products differ on " + name);
    return peers / ours;
  }

  /// CG if the solver would choose it; else BiCGStab and GMRES.
  void time_iterations(Index max_iterations) {
    if (suits_cg()) return time_method(Method::cg, max_iterations);
    time_method(Method::bcgs, max_iterations);
    time_method(Method::gmres, max_iterations);
  }

 private:
  /// An iteration is the whole solve, with its checks of the true residual, over the number of iterations.
  /// The test is that of the plain residual, which is the peer's.

  void time_method(Method method, Index max_iterations) {
    SolverOptions options{
        .method = method, .preconditioner = Preconditioner::jacobi, .max_iterations = max_iterations};
    options.norm_type = NormType::unpreconditioned;
    const Report report = fastest_solve(options);
    options.max_iterations = std::min<Index>(report.iterations, 60);
    const double bytes =
        logged_bytes(context, {"sparse product", to_string(method)}, [&] { std::ignore = solve(options); });
    const auto logged_iterations = static_cast<int>(options.max_iterations);
    print_row(to_string(method), report.solve_seconds / static_cast<double>(report.iterations),
              method == Method::cg ? peer_->cg_seconds(logged_iterations) : 0, bytes / logged_iterations,
              fmt::format("{} iterations, {}; set-up {:.2f} ms, solve {:.2f} ms", report.iterations,
                          to_string(report.reason), 1e3 * report.setup_seconds, 1e3 * report.solve_seconds));
  }

  void print_row(std::string_view operation, double ours, double peers, double bytes,
                 const std::string& note) const {
    fmt::print("{:<15}{:<9}{:>9.1f}{:<17}{:>6.0f}%  {}\n", name, operation, 1e6 * ours,
               peers > 0 ? fmt::format("{:>9.1f}{:>7.2f}×", 1e6 * peers, peers / ours) : "",
               100 * bytes / ours / copy_, note);
    std::fflush(stdout);
  }

  std::unique_ptr<SparsePeer> make_peer() const {
#if RESOLVENT_HAS_GPU
    if (context.device() == Device::gpu) return make_cusparse_peer(matrix, b);
#endif
    return make_eigen_peer(matrix, b);
  }

  double copy_;
  std::unique_ptr<SparsePeer> peer_ = make_peer();
};

void run(const Context& context, const std::vector<std::string>& paths, Index max_iterations) {
  const double copy = copy_bandwidth(context);
  fmt::print("{}: a copy moves {:.0f} GB/s. The peer is {}.\n", context.description(), copy / 1e9,
             context.device() == Device::gpu ? "cuSPARSE with cuBLAS" : "Eigen");
  fmt::print("{:<24}{:>9}{:>9}{:>8}{:>8}\n", "", "ours, µs", "peer, µs", "ratio", "of copy");
  double log_sum = 0;
  for (const std::string& path : paths) {
    Benchmark benchmark(context, path, copy);
    log_sum += std::log(benchmark.time_product());
    if (max_iterations > 0) benchmark.time_iterations(max_iterations);
  }
  fmt::print("products: {:.2f}× in the geometric mean\n",
             std::exp(log_sum / static_cast<double>(paths.size())));
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  std::vector<std::string> paths;
  std::string device = "gpu";
  resolvent::Index max_iterations = 10'000;
  CLI::App app("Times the sparse product, and iterations with Jacobi, in double precision.");
  app.add_option("files", paths, "Square matrices, such as those that problems.py writes")->required();
  app.add_option("--device", device)->check(CLI::IsMember({"cpu", "gpu"}));
  app.add_option("--max-iterations", max_iterations, "0 times the product alone");
  CLI11_PARSE(app, argc, argv);
  resolvent::bench::run(device == "cpu" ? resolvent::Context::cpu() : resolvent::Context::gpu(), paths,
                        max_iterations);
} catch (const resolvent::Error& error) {
  fmt::print(stderr, "bench_sparse: {}\n", error.what());
  return 1;
}
