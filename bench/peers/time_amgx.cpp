// AmgX's set-up and solve, in ms, with the matrix on the GPU.
//   time_amgx FILE METHOD PRECONDITIONER...
// METHOD is AmgX's name, such as PCG, PBICGSTAB or FGMRES. The preconditioners are those of settings_of.

#include <amgx_c.h>

#include <array>

#include "host_system.hpp"
#include "trial.hpp"

namespace resolvent::bench {
namespace {

void check(AMGX_RC status) {
  if (status == AMGX_RC_OK) return;
  std::array<char, 256> message{};
  AMGX_get_error_string(status, message.data(), message.size());
  throw Error(message.data());
}

struct Settings {
  std::string preconditioner;
  int most_iterations;
};

Settings settings_of(const std::string& name) {
  const auto smoother = [](const std::string& fields) {
    return Settings{.preconditioner = fields + R"(,"relaxation_factor":1)", .most_iterations = 20'000};
  };
  const auto multigrid = [](const std::string& coarsening, int sweeps) {
    return Settings{
        .preconditioner = fmt::format(
            R"("solver":"AMG","max_levels":50,"cycle":"V","coarse_solver":"DENSE_LU_SOLVER",)"
            R"("min_coarse_rows":32,"smoother":{{"scope":"s","solver":"JACOBI_L1","relaxation_factor":1}},)"
            R"({0},"presweeps":{1},"postsweeps":{1})",
            coarsening, sweeps),
        .most_iterations = 1000};
  };
  const std::string classical = R"("selector":"PMIS","interpolator":"D2","interp_max_elements":4,)"
                                R"("max_row_sum":0.9,"strength_threshold":0.25)";
  if (name == "jacobi") return smoother(R"("solver":"BLOCK_JACOBI")");
  if (name == "dilu") return smoother(R"("solver":"MULTICOLOR_DILU","max_uncolored_percentage":0)");
  if (name == "aggregation2") return multigrid(R"("algorithm":"AGGREGATION","selector":"SIZE_2")", 1);
  if (name == "aggregation8") return multigrid(R"("algorithm":"AGGREGATION","selector":"SIZE_8")", 1);
  if (name == "classical") return multigrid(classical, 1);
  if (name == "aggressive") return multigrid(classical + R"(,"aggressive_levels":1)", 2);
  throw InputError(name + " is none of jacobi, dilu, aggregation2, aggregation8, classical and aggressive");
}

std::string configuration(const std::string& method, const Settings& settings) {
  return fmt::format(
      R"({{"config_version":2,"solver":{{"scope":"main","solver":"{}","gmres_n_restart":30,"max_iters":{},)"
      R"("monitor_residual":1,"convergence":"RELATIVE_INI","tolerance":{:e},"norm":"L2",)"
      R"("preconditioner":{{"scope":"p","max_iters":1,{}}}}}}})",
      method, settings.most_iterations, tolerance, settings.preconditioner);
}

void measure(const HostSystem<double>& system, const std::string& method, const std::string& preconditioner) {
  const HostMatrix<double>& host = system.a;
  AMGX_config_handle config = nullptr;
  AMGX_resources_handle resources = nullptr;
  AMGX_matrix_handle a = nullptr;
  AMGX_vector_handle b = nullptr;
  AMGX_vector_handle x = nullptr;
  check(AMGX_config_create(&config, configuration(method, settings_of(preconditioner)).c_str()));
  check(AMGX_resources_create_simple(&resources, config));
  check(AMGX_matrix_create(&a, resources, AMGX_mode_dDDI));
  check(AMGX_vector_create(&b, resources, AMGX_mode_dDDI));
  check(AMGX_vector_create(&x, resources, AMGX_mode_dDDI));

  print_best_trial("amgx", system.name, method + " " + preconditioner, [&] {
    check(AMGX_matrix_upload_all(a, host.rows, host.entries(), 1, 1, host.offsets.data(), host.columns.data(),
                                 host.values.data(), nullptr));
    check(AMGX_vector_upload(b, host.rows, 1, system.b.data()));
    check(AMGX_vector_set_zero(x, host.rows, 1));
    AMGX_solver_handle solver = nullptr;
    check(AMGX_solver_create(&solver, resources, AMGX_mode_dDDI, config));
    Trial trial;
    trial.set_up_ms = milliseconds([&] { check(AMGX_solver_setup(solver, a)); });
    trial.solve_ms = milliseconds([&] { check(AMGX_solver_solve_with_0_initial_guess(solver, b, x)); });
    check(AMGX_solver_get_iterations_number(solver, &trial.iterations));
    check(AMGX_solver_destroy(solver));
    std::vector<double> solution(host.rows);
    check(AMGX_vector_download(x, solution.data()));
    trial.residual = system.relative_residual(solution.data());
    return trial;
  });

  check(AMGX_vector_destroy(x));
  check(AMGX_vector_destroy(b));
  check(AMGX_matrix_destroy(a));
  check(AMGX_resources_destroy(resources));
  check(AMGX_config_destroy(config));
}

}  // namespace
}  // namespace resolvent::bench

int main(int argc, char** argv) try {
  using namespace resolvent::bench;
  if (argc < 4) throw resolvent::InputError("usage: time_amgx FILE METHOD PRECONDITIONER...");
  const auto system = HostSystem<double>::read(argv[1]);
  check(AMGX_initialize());
  check(AMGX_register_print_callback([](const char*, int) {}));
  for (int place = 3; place < argc; ++place) measure(system, argv[2], argv[place]);
  check(AMGX_finalize());
} catch (const std::exception& error) {
  fmt::print(stderr, "time_amgx: {}\n", error.what());
  return 1;
}
