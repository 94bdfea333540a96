#include "factor/factor_node.hpp"

namespace resolvent::detail {

/// ILU(k), or with a drop tolerance Saad's ILUT.
const PreconditionerType ilu_type{
    .name = "ilu",
    .options = factor_options,
    .is_implied = true,
    .validate = validate_factor_options,
    .properties = {.reach = Reach::local, .keeps_symmetry = false},
    .adjust =
        [](const SolverOptions& options, Demands /*demands*/, PreconditionerProperties& own) {
          own.is_built_on_host = options.factor.drop_tolerance.has_value();
        },
    .on_ranks = OnRanks::by_blocks,
    .factors = FactorTraits{.shift = Shift::nonzero, .takes_drop_tolerance = true},
    .make = makers_of<FactorNode>};

}  // namespace resolvent::detail
