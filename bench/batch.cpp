// Batches of small systems, warm, with their check: Gaussian dense ones, and sparse ones that are the
// Kronecker sum of a tridiagonal matrix with itself.
//   bench_batch [--device cpu] [--dense COUNT ROWS]... [--sparse COUNT WIDTH]... [--options TEXT]...

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <random>

#include "resolvent/batch_solver.hpp"
#include "timing.hpp"

namespace resolvent::bench {
namespace {

using Sizes = std::vector<std::pair<Index, int>>;

/// Drawing them all would take longer than the benchmark, so they repeat after a prime number of entries.
Vector<double> gaussian(const Context& context, Index size, unsigned seed) {
  constexpr Index period = 2'000'003;
  std::mt19937 generator(seed);
  std::normal_distribution<double> normal;
  std::vector<double> draws(std::min(size, period));
  for (double& draw : draws) draw = normal(generator);
  const Vector<double> drawn(context, draws);
  Vector<double> all(context, size);
  for (Index first = 0; first < size; first += period) {
    const Index length = std::min(period, size - first);
    all.view(first, length).copy_from(drawn.view(0, length));
  }
  return all;
}

SparseMatrix<double> kronecker_sum(const Context& context, int width) {
  constexpr double below = -1.3, diagonal = 2.2, above = -0.7;
  std::vector<Index> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  const int rows = width * width;
  for (int row = 0; row < rows; ++row) {
    const auto add = [&](bool is_inside, int distance, double value) {
      if (!is_inside) return;
      columns.push_back(row + distance);
      values.push_back(value);
    };
    add(row >= width, -width, below);
    add(row % width > 0, -1, below);
    add(true, 0, 2 * diagonal);
    add(row % width + 1 < width, 1, above);
    add(row + width < rows, width, above);
    offsets.push_back(std::ssize(columns));
  }
  return SparseMatrix<double>::from_csr(context, rows, rows, offsets, columns, values);
}

void time_batch(const char* kind, BatchSolver<double> solver, const Vector<double>& values) {
  const Context& context = values.context();
  const Index count = values.size() / solver.entries();
  const Vector<double> b = gaussian(context, count * solver.rows(), 2);
  Vector<double> x(context, b.size());
  const auto solve = [&] { return solver.solve(values, b, x, {.matrices = EntryOrder::row_major}); };
  const BatchReport first = solve();
  const double seconds = seconds_per_call(context, solve);
  fmt::print("{:<7}{:>9}{:>6}{:>10.2f}{:>10.3f}{:>7} ", kind, count, solver.rows(), 1e3 * first.seconds,
             1e3 * seconds, first.outcomes.host_read()[0].iterations);
  for (const BatchAttempt& attempt : first.attempts)
    fmt::print(" {}: {} of {};", attempt.method, attempt.solved, attempt.systems);
  fmt::print("\n");
  std::fflush(stdout);
}

void time_batches(const Context& context, const Sizes& dense, const Sizes& sparse,
                  const std::vector<std::string>& options) {
  fmt::print("{}; times in ms; the first solve has the analysis\n", context.description());
  fmt::print("{:<7}{:>9}{:>6}{:>10}{:>10}{:>7}  attempts\n", "kind", "systems", "rows", "first", "warm",
             "steps");
  for (const auto& [count, rows] : dense)
    time_batch("dense", {context, rows}, gaussian(context, count * rows * rows, 1));
  for (const auto& [count, width] : sparse) {
    const SparseMatrix<double> a = kronecker_sum(context, width);
    Vector<double> values(context, count * a.entries());
    for (Index system = 0; system < count; ++system)
      values.view(system * a.entries(), a.entries()).copy_from(a.values());
    for (const std::string& own : options) time_batch("sparse", {a, own}, values);
  }
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent;
  CLI::App app("Times batches of small systems");
  std::string device = "best";
  bench::Sizes dense;
  bench::Sizes sparse;
  std::vector<std::string> options{"", "-ksp_type preonly", "-pc_type jacobi", "-pc_type ilu"};
  app.add_option("--device", device)->check(CLI::IsMember({"best", "cpu"}));
  app.add_option("--dense", dense, "The number of systems, and their rows");
  app.add_option("--sparse", sparse, "The number of systems, and the width of their grid");
  app.add_option("--options", options, "For the sparse ones; each is timed in turn");
  CLI11_PARSE(app, argc, argv);
  if (dense.empty() && sparse.empty()) {
    dense = {{1'000'000, 4}, {500'000, 12}, {100'000, 32}, {50'000, 64}, {10'000, 128}};
    sparse = {{20'000, 16}, {5'000, 32}, {1'000, 64}};
  }
  bench::time_batches(device == "cpu" ? Context::cpu() : Context::best(), dense, sparse, options);
} catch (const std::exception& error) {
  fmt::print(stderr, "bench_batch: {}\n", error.what());
  return 1;
}
