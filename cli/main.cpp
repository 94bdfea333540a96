#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <cstdio>

#include "commands.hpp"
#include "furnace_wall.hpp"
#include "interrupt.hpp"
#include "ranks/launcher.hpp"
#include "ranks/ranks.hpp"
#include "resolvent/error.hpp"

namespace resolvent::cli {
namespace {

constexpr int default_demo_size = 60;
constexpr int largest_demo_size = 400;

constexpr const char* demo_examples =
    R"(  resolvent demo                             solve a built-in problem of heat conduction
  resolvent demo --size 100 --device cpu     a million unknowns, on the CPU
)";

constexpr const char* solve_examples =
    R"(  resolvent solve A.mtx                      solve for b = A times ones, and report
  resolvent solve A.mtx.gz b.txt -o x.mtx    solve, and write the solution
  resolvent solve A.rua --plot history.svg   draw the residual at each iteration
  resolvent solve A.npz b.npy -o x.npy
  resolvent solve model.mat:K model.mat:f    pick variables by name
  resolvent solve K.mtx f.mtx --coordinates nodes.txt
  resolvent solve system.petsc -ksp_type cg -pc_type icc -ksp_rtol 1e-10 --json
  mpirun -n 4 resolvent solve system.petsc -o x.petsc
)";

constexpr const char* eigenpairs_examples =
    R"(  resolvent eigenpairs K.mtx M.mtx -k 10 -o modes.npy    the ten lowest modes
  resolvent eigenpairs A.mtx --shift 2.5 --json          the six nearest 2.5
)";

constexpr const char* info_examples = R"(  resolvent info A.mtx --json
  resolvent info A.rb --plot pattern.svg     draw where the entries are
)";

constexpr const char* convert_examples = R"(  resolvent convert A.mtx A.petsc
  resolvent convert A.rsa A.mtx.gz --symmetry symmetric
)";

constexpr const char* exit_statuses =
    "Exit status: 0 solved and checked; 1 not solved; 2 bad input or usage.";

// An option whose value names one of `choices`, or is "auto", which leaves the target empty.
template <class Enum>
void add_choice(CLI::App& command, const std::string& option, std::optional<Enum>& target,
                const std::vector<Enum>& choices, const std::string& description) {
  std::vector<std::string> names{"auto"};
  for (const Enum choice : choices) names.emplace_back(to_string(choice));
  const auto store = [&target, choices](const std::string& name) {
    for (const Enum choice : choices) {
      if (to_string(choice) == name) target = choice;
    }
  };
  command.add_option_function<std::string>(option, store, description)->check(CLI::IsMember(names));
}

void add_file_scalar(CLI::App& command, std::optional<ScalarType>& target) {
  add_choice(command, "--file-scalar", target,
             {ScalarType::f32, ScalarType::f64, ScalarType::c64, ScalarType::c128},
             "The scalar type of PETSc binary input; auto takes the width that fits, 8 bytes meaning f64");
}

void add_json(CLI::App& command, bool& target) {
  command.add_flag("--json", target, "Print one JSON object");
}

void add_placement(CLI::App& command, std::optional<Device>& device, std::string& transport,
                   const std::string& automatic = "the GPU if there is one, unless the system is small") {
  add_choice(command, "--device", device, {Device::cpu, Device::gpu, Device::simulated},
             "Where to solve; auto takes " + automatic);
  command.add_option("--transport", transport, "Under mpirun: how device data travels between ranks")
      ->check(CLI::IsMember({"auto", "staged", "gpu_aware", "nccl", "nvshmem"}));
}

CLI::App& add_demo(CLI::App& app, SolveRequest& request, int& size) {
  CLI::App& command =
      *app.add_subcommand("demo", "Solve a built-in problem, and compare with its exact solution");
  command.add_option("--size", size, fmt::format("Cells along each edge of the cube; by default {}", size))
      ->check(CLI::Range(furnace_wall_layers, largest_demo_size));
  add_placement(command, request.device, request.transport, "the GPU if there is one");
  add_json(command, request.json);
  command.footer(
      fmt::format("It takes the solver options of solve, such as -pc_type jacobi.\nExamples:\n{}\n{}",
                  demo_examples, exit_statuses));
  return command;
}

CLI::App& add_solve(CLI::App& app, SolveRequest& request) {
  CLI::App& command = *app.add_subcommand("solve", "Solve A x = b, and check the answer");
  command.add_option("MATRIX", request.matrix, "The file that holds A")->required();
  command.add_option(
      "RHS", request.rhs,
      "The file that holds b, one column or several; by default b is the vector that follows A "
      "in its file, or else A times ones");
  command.add_option("-o,--output", request.output,
                     "Write x, if it was found: .mtx, .mtx.gz, .petsc, .npy or .npz");
  command.add_option("--guess", request.guess, "The file that holds an initial guess")->type_name("FILE");
  CLI::Option* coordinates =
      command
          .add_option("--coordinates", request.coordinates,
                      "A hint for elasticity: a row for each node, and a column for each axis")
          ->type_name("FILE");
  command
      .add_option("--near-null-space", request.near_null_space,
                  "For multigrid: columns that A nearly annihilates")
      ->type_name("FILE")
      ->excludes(coordinates);
  command.add_option("--fields", request.fields, "For field split: each unknown's field, counted from 0")
      ->type_name("FILE");
  command
      .add_option("--schur-matrix", request.schur_matrix,
                  "For field split: what the Schur complement's preconditioner is built from")
      ->type_name("FILE");
  command
      .add_option_function<std::string>(
          "--gradient",
          [&request](const std::string& path) {
            request.edge_mesh = {path, {}};
          },
          "A hint, and needed by ams: the discrete gradient of edge elements, whose vertices have the "
          "--coordinates")
      ->type_name("FILE")
      ->needs(coordinates);
  CLI::Option* transpose = command.add_flag_callback(
      "--transpose", [&request] { request.form = Form::transposed; }, "Solve with the transpose of A");
  command
      .add_flag_callback(
          "--adjoint", [&request] { request.form = Form::adjoint; },
          "Solve with the conjugate transpose of A")
      ->excludes(transpose);
  command.add_option("--plot", request.plot, "Draw the residual at each iteration")->type_name("FILE.svg");
  add_placement(command, request.device, request.transport);
  command.add_option("--repeat", request.repeat, "Set up and solve this many times, and report the fastest")
      ->check(CLI::Range(1, 1'000'000));
  add_file_scalar(command, request.file_scalar);
  add_json(command, request.json);
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  command.get_formatter()->enable_footer_formatting(false);  // It would undo the indents.
#endif
  command.footer(
      fmt::format("Solver options are spelt as in PETSc, and are also read from "
                  "RESOLVENT_OPTIONS.\n{}\nExamples:\n{}\n{}",
                  options_help(), solve_examples, exit_statuses));
  return command;
}

CLI::App& add_eigenpairs(CLI::App& app, EigenpairsRequest& request, std::optional<Which>& which) {
  CLI::App& command =
      *app.add_subcommand("eigenpairs", "Find a few eigenpairs of A x = λ x or A x = λ B x, and check them");
  EigenOptions& options = request.options;
  command.add_option("A", request.a, "The file that holds A, which is Hermitian")->required();
  command.add_option("B", request.b, "The file that holds B; by default it is the identity");
  command.add_option("-k,--count", options.count, "How many pairs to find; by default 6");
  add_choice(
      command, "--which", which,
      {Which::smallest, Which::largest, Which::largest_magnitude, Which::nearest, Which::above, Which::below},
      "Which ones; auto is nearest if there is a shift, and else smallest");
  command.add_option("--shift", options.shift, "For nearest, above and below; by default 0");
  command.add_option("--tolerance", options.tolerance,
                     "Of each eigenvalue's relative error; by default 1e-8, or 1e-5 in single precision");
  command.add_option("--max-iterations", options.max_iterations, "By default 20000");
  add_choice(command, "--method", options.method,
             {EigenMethod::lobpcg, EigenMethod::lanczos, EigenMethod::shift_invert}, "How to find them");
  command.add_flag("--drop-identity-rows", options.drops_identity_rows,
                   "Take rows of A that hold only their diagonal for Dirichlet conditions");
  command.add_option("--guess", request.guess, "The file that holds columns to start from")
      ->type_name("FILE");
  command.add_option("--seed", options.seed, "Of the random vectors");
  command.add_option("-o,--output", request.vectors, "Write the eigenvectors, if all were found")
      ->type_name("FILE");
  command.add_option("--values", request.values, "Write the eigenvalues, if all were found")
      ->type_name("FILE");
  add_placement(command, request.device, request.transport);
  add_file_scalar(command, request.file_scalar);
  add_json(command, request.json);
  command.footer(
      fmt::format("Options such as -pc_type gamg go to the linear solver inside.\nExamples:\n{}\n{}",
                  eigenpairs_examples, exit_statuses));
  return command;
}

CLI::App& add_info(CLI::App& app, InfoRequest& request) {
  CLI::App& command = *app.add_subcommand("info", "Check a file, and describe what it holds");
  command.add_option("FILE", request.file, "The file to read")->required();
  command.add_option("--plot", request.plot, "Draw where the nonzero entries are")->type_name("FILE.svg");
  command.footer(fmt::format("Examples:\n{}", info_examples));
  add_file_scalar(command, request.file_scalar);
  add_json(command, request.json);
  return command;
}

CLI::App& add_convert(CLI::App& app, ConvertRequest& request) {
  CLI::App& command = *app.add_subcommand("convert", "Write a matrix or vector in another format");
  command.add_option("IN", request.input, "The file to read")->required();
  command.add_option("OUT", request.output, "The file to write: .mtx, .mtx.gz, .petsc, .npy or .npz")
      ->required();
  add_choice(command, "--symmetry", request.symmetry,
             {Symmetry::general, Symmetry::symmetric, Symmetry::skew_symmetric, Symmetry::hermitian},
             "Matrix Market: declare this symmetry, and list only the lower triangle; auto is general");
  add_choice(command, "--field", request.field, {ValueField::integer, ValueField::pattern},
             "Matrix Market: declare this field; auto is real or complex");
  command.add_flag("--wide-indices", request.wide_indices, "PETSc and .npz: write 64-bit indices");
  command.footer(fmt::format("Examples:\n{}", convert_examples));
  add_file_scalar(command, request.file_scalar);
  return command;
}

bool has_inner_printing(const SolverOptions& options) {
  const auto prints = [](const auto& inner) {
    return inner && (inner->print_residuals || inner->print_reason || has_inner_printing(*inner));
  };
  return prints(options.sub) ||
         std::ranges::any_of(options.nested, [&](const auto& child) { return prints(child.second); });
}

// CLI11 would read "-ksp_type" as the letters k, s, p and so on, so such options are taken out first.
void take_petsc_options(std::vector<std::string>& arguments, SolveRequest& request) {
  std::replace(arguments.begin(), arguments.end(), std::string("-help"), std::string("--help"));
  if (arguments.empty() || (arguments.front() != "solve" && arguments.front() != "demo")) return;
  request.options = take_options(arguments);
  if (std::ranges::count(arguments, "--json") > 0 && has_inner_printing(request.options))
    throw InputError(
        "an inner solve's monitor or converged reason would print into the JSON; leave out one or the other");
  request.log_view = std::erase(arguments, "-log_view") > 0;
}

void take_petsc_options(std::vector<std::string>& arguments, EigenpairsRequest& request) {
  if (arguments.empty() || arguments.front() != "eigenpairs") return;
  request.log_view = std::erase(arguments, "-log_view") > 0;
  const std::size_t words = arguments.size();
  const SolverOptions options = take_options(arguments);
  std::erase(arguments, "-log_view");
  // RESOLVENT_OPTIONS alone is meant for linear solves, and must not choose the method here.
  if (arguments.size() == words) return;
  const bool prints = options.print_view || options.print_residuals || options.print_true_residuals ||
                      options.print_reason || has_inner_printing(options);
  if (prints && std::ranges::count(arguments, "--json") > 0)
    throw InputError("the linear solver would print into the JSON; leave out one or the other");
  request.options.solver = options;
}

// A near null space chooses multigrid, as its other options do. Coordinates are a hint, and choose nothing.
// Either is refused where the solver that is named has no multigrid.
SolveRequest with_multigrid_for_hints(SolveRequest request) {
  if (!request.coordinates && !request.near_null_space) return request;
  SolverOptions without_method = request.options;
  without_method.method.reset();
  if (request.coordinates && !named_preconditioner(without_method)) return request;
  const Preconditioner named = named_preconditioner(without_method).value_or(Preconditioner::gamg);
  request.options.preconditioner = named;
  const bool may_choose_it =
      request.near_null_space && uses_preconditioner(request.options, Preconditioner::fieldsplit);
  if (!may_choose_it && !uses_preconditioner(request.options, Preconditioner::gamg)) {
    throw InputError(fmt::format("{} would have no effect with -pc_type {}",
                                 request.coordinates ? "--coordinates" : "--near-null-space",
                                 to_string(named)));
  }
  return request;
}

// A flag that serves one preconditioner chooses it, unless the options name another, which must then use it.
void imply_preconditioner(SolverOptions& options, Preconditioner implied, std::string_view flag) {
  SolverOptions without_method = options;
  without_method.method.reset();
  const Preconditioner named = named_preconditioner(without_method).value_or(implied);
  options.preconditioner = named;
  if (!uses_preconditioner(options, implied))
    throw InputError(fmt::format("{} would have no effect with -pc_type {}", flag, to_string(named)));
}

SolveRequest with_split_for_fields(SolveRequest request) {
  if (request.fields) imply_preconditioner(request.options, Preconditioner::fieldsplit, "--fields");
  if (request.schur_matrix)
    imply_preconditioner(request.options, Preconditioner::fieldsplit, "--schur-matrix");
  return request;
}

// The coordinates are then the vertices', and not multigrid's. With no preconditioner named, the mesh is a
// hint.
SolveRequest with_edge_mesh(SolveRequest request) {
  if (!request.edge_mesh) return request;
  request.edge_mesh->coordinates = std::exchange(request.coordinates, std::nullopt).value_or("");
  SolverOptions without_method = request.options;
  without_method.method.reset();
  if (named_preconditioner(without_method))
    imply_preconditioner(request.options, Preconditioner::ams, "--gradient");
  return request;
}

using Command = std::function<ExitStatus()>;

Command on_first_rank_alone(std::function<void()> work) {
  return [work = std::move(work)] {
    if (is_first_rank()) work();
    return ExitStatus::success;
  };
}

Command parse(std::vector<std::string> arguments, Ranks& ranks) {
  CLI::App app("Solves linear systems on the GPU or the CPU.", "resolvent");
  app.set_version_flag("--version", "resolvent " RESOLVENT_VERSION);
  app.require_subcommand(0, 1);

  SolveRequest solve_request;
  EigenpairsRequest eigen_request;
  std::optional<Which> which;
  InfoRequest info_request;
  ConvertRequest convert_request;
  int demo_size = default_demo_size;
  Command command;
  add_demo(app, solve_request, demo_size).callback([&] {
    solve_request.matrix = "furnace wall";
    command = std::bind_front(demo, solve_request, demo_size, std::ref(ranks));
  });
  add_solve(app, solve_request).callback([&] {
    solve_request = with_split_for_fields(solve_request);
    command =
        std::bind_front(solve, with_multigrid_for_hints(with_edge_mesh(solve_request)), std::ref(ranks));
  });
  add_eigenpairs(app, eigen_request, which).callback([&] {
    eigen_request.options.which =
        which.value_or(eigen_request.options.shift ? Which::nearest : Which::smallest);
    command = std::bind_front(eigenpairs, eigen_request, std::ref(ranks));
  });
  add_info(app, info_request).callback([&] {
    command = on_first_rank_alone(std::bind_front(info, info_request));
  });
  add_convert(app, convert_request).callback([&] {
    command = on_first_rank_alone(std::bind_front(convert, convert_request));
  });
  app.add_subcommand("devices", "List the devices that can be used")->callback([&] {
    command = on_first_rank_alone(devices);
  });

  app.footer(fmt::format("Examples:\n{}{}{}{}{}\n{}", demo_examples, solve_examples, eigenpairs_examples,
                         info_examples, convert_examples, exit_statuses));

  take_petsc_options(arguments, solve_request);
  take_petsc_options(arguments, eigen_request);
  std::ranges::reverse(arguments);  // CLI11 takes them from the back.
  try {
    app.parse(arguments);
  } catch (const CLI::Success& help_or_version) {
    if (is_first_rank()) app.exit(help_or_version);
    return [] { return ExitStatus::success; };
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  if (app.get_subcommands().empty()) throw InputError("a command is needed\n\n" + app.help());
  return command;
}

// No rank starts the command unless all have understood it: a file of options may be missing on one.
ExitStatus run(const std::vector<std::string>& arguments) {
  Ranks ranks;
  Command command;
  const ExitStatus parsed = ranks.run([&] {
    ranks.join();
    command = parse(arguments, ranks);
    return ExitStatus::success;
  });
  if (parsed != ExitStatus::success) return parsed;
  return ranks.run([&] {
    const ExitStatus status = command();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw FileError("cannot write to standard output");
    return status;
  });
}

}  // namespace
}  // namespace resolvent::cli

int main(int argc, char** argv) {
  using namespace resolvent::cli;
  handle_interrupts();
  std::signal(SIGXFSZ, SIG_IGN);  // So that a write past the limit on file size is an error like any other.
  return static_cast<int>(run({argv + 1, argv + argc}));
}
