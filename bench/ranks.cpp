// What solves cost on several ranks: time, the largest rank's memory, and the traffic of an iteration.
//   mpirun -n RANKS bench_ranks [--device cpu|gpu] [--transport NAME] FILE...

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>

#include "resolvent/mpi.hpp"
#include "system.hpp"

namespace resolvent::bench {
namespace {

double most(double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return own;
}

struct Traffic {
  double messages;
  double bytes;
  double reductions;
};

/// The difference between two short solves. A monitor keeps the iterations out of graphs, where they would
/// not be counted.
Traffic traffic_of_an_iteration(System& system, SolverOptions options) {
  const auto after = [&](Index iterations) {
    options.max_iterations = iterations;
    Solver<double> solver(system.matrix, options);
    solver.set_monitor([](const Iterate& /*iterate*/) {});
    std::ignore = solver.solve(system.b, system.x);
    return system.context.counters();
  };
  const Counters start = system.context.counters();
  const Counters two = after(2);
  const Counters three = after(3);
  const auto extra = [&](auto count) {
    return most(static_cast<double>(count(three) - 2 * count(two) + count(start)));
  };
  return {extra([](const Counters& all) { return all.halo_messages.count; }),
          extra([](const Counters& all) { return all.halo_messages.bytes; }),
          extra([](const Counters& all) { return all.reductions; })};
}

void measure_ranks(const mpi::Options& where, const std::string& path, const std::string& text) {
  System system(mpi::context(MPI_COMM_WORLD, where), path);
  const SolverOptions options = parse_options(text);
  Report best;
  for (int time = 0; time < 3; ++time) {
    const Report report = system.checked(Solver<double>(system.matrix, options).solve(system.b, system.x));
    if (time == 0 || System::seconds(report) < System::seconds(best)) best = report;
  }
  const double memory = most(static_cast<double>(system.context.counters().peak_bytes_in_use));
  const auto [messages, bytes, reductions] = traffic_of_an_iteration(system, options);
  if (system.context.rank() > 0) return;
  fmt::print("{:<14}{:>6}{:>10}{:>9.2f}{:>9.2f}{:>7}{:>11.1f}{:>9.1f}{:>9}{:>9}{:>6}  {}\n", system.name,
             system.context.ranks(), system.context.transport(), 1e3 * best.setup_seconds,
             1e3 * best.solve_seconds, best.iterations,
             1e6 * best.solve_seconds / static_cast<double>(best.iterations), memory / 1e6, messages, bytes,
             reductions, text);
  std::fflush(stdout);
}

int run_ranks(int argc, char** argv) try {
  using enum mpi::Transport;
  std::map<std::string, mpi::Transport> transports;
  for (const auto known : {automatic, staged, gpu_aware, nccl, nvshmem})
    transports.emplace(to_string(known), known);
  std::string device;
  std::string transport = "auto";
  std::vector<std::string> files;
  CLI::App app;
  app.add_option("--device", device)->check(CLI::IsMember({"cpu", "gpu"}));
  app.add_option("--transport", transport)->check(CLI::IsMember(transports));
  app.add_option("files", files)->required();
  CLI11_PARSE(app, argc, argv);

  mpi::Options where{.transport = transports.at(transport)};
  if (!device.empty()) where.device = device == "gpu" ? Device::gpu : Device::cpu;
  const Context context = mpi::context(MPI_COMM_WORLD, {.device = where.device});
  if (context.rank() == 0) {
    fmt::print("{}; memory and traffic are the largest of any rank\n", context.description());
    fmt::print("{:<14}{:>6}{:>10}{:>9}{:>9}{:>7}{:>11}{:>9}{:>9}{:>9}{:>6}\n", "system", "ranks", "transport",
               "set-up", "solve", "its", "µs an it.", "MB", "messages", "bytes", "sums");
  }
  for (const std::string& file : files) {
    for (const char* options :
         {"-ksp_type cg -pc_type jacobi", "-ksp_type cg -pc_type jacobi -ksp_cg_single_reduction",
          "-ksp_type cg -pc_type gamg"})
      measure_ranks(where, file, options);
  }
  return 0;
} catch (const Error& error) {
  fmt::print(stderr, "bench_ranks: {}\n", error.what());
  return 1;
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = resolvent::bench::run_ranks(argc, argv);
  MPI_Finalize();
  return status;
}
