#include <limits>

#include "commands.hpp"
#include "furnace_wall.hpp"
#include "output/messages.hpp"
#include "ranks/collectives.hpp"
#include "ranks/ranks.hpp"

namespace resolvent::cli {

ExitStatus demo(const SolveRequest& request, Index cells_per_edge, Ranks& ranks) {
  if (request.options.use_initial_guess)
    throw InputError("-ksp_initial_guess_nonzero: the demo has no initial guess");
  const std::optional<Context> shared = ranks.shared_context(request.device, request.transport);
  // The demo is there to show the GPU, so it opens one however small the system is.
  const Context context =
      shared ? *shared : open_device(request.device, std::numeric_limits<double>::infinity());
  ExitStatus outcome = ExitStatus::not_solved;
  on_all_ranks(context, [&] {
    StatusLine status;
    status.show("assembling");
    outcome = solve_assembled(request, furnace_wall(context, cells_per_edge), status);
  });
  if (outcome == ExitStatus::success && !request.json && is_first_rank()) {
    print_remark(
        stdout,
        "\nTo solve your own system:  resolvent solve A.mtx b.mtx -o x.mtx\n"
        "It also reads NumPy, MATLAB and PETSc files. In a checkout, tools/run stands for resolvent.\n");
  }
  return outcome;
}

}  // namespace resolvent::cli
