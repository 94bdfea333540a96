#include "compose/subdomain_solves.hpp"

namespace resolvent::detail {

namespace {

SchwarzType variant_of(const SolverOptions& options, Demands demands) {
  return options.schwarz_type.value_or(demands.hermitian ? SchwarzType::basic : SchwarzType::restricted);
}

/// Each rank solves with its rows, and those a few couplings away.
template <class T>
class AdditiveSchwarz final : public SubdomainSolves<T> {
 public:
  explicit AdditiveSchwarz(const NodeInputs<T>& inputs)
      : SubdomainSolves<T>(
            inputs, {inputs.options.schwarz_overlap.value_or(1), variant_of(inputs.options, inputs.demands)},
            inputs.branches().front()) {}
};

constexpr std::array schwarz_options{
    field<&SolverOptions::schwarz_overlap>(
        "-pc_asm_overlap", "COUNT", "how many couplings a subdomain reaches beyond its rank's rows (1)"),
    field<&SolverOptions::schwarz_type>(
        "-pc_asm_type", "basic|restrict",
        "whether solutions add up where they overlap (basic if the method needs a Hermitian preconditioner)"),
    Option{"-pc_asm_local_blocks", "1", always_so}};

void validate_overlap(const SolverOptions& options) {
  require_between("-pc_asm_overlap", static_cast<double>(options.schwarz_overlap.value_or(0)), 0, 100);
}

void adjust_for_variant(const SolverOptions& options, Demands demands, PreconditionerProperties& own) {
  own.keeps_symmetry = variant_of(options, demands) == SchwarzType::basic;
}

}  // namespace

const PreconditionerType schwarz_type{.name = "asm",
                                      .options = schwarz_options,
                                      .prefixes = subdomain_prefixes,
                                      .is_implied = true,
                                      .validate = validate_overlap,
                                      .branches = subdomain_branch,
                                      .properties = {.reach = Reach::local},
                                      .adjust = adjust_for_variant,

                                      .make = makers_of<AdditiveSchwarz>};

}  // namespace resolvent::detail
