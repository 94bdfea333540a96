#include "factor/factor_node.hpp"

namespace resolvent::detail {

/// IC(k) (Meijerink and van der Vorst).
const PreconditionerType icc_type{
    .name = "icc",
    .options = factor_options,
    .validate = validate_factor_options,
    .properties = {.reach = Reach::local},
    .on_ranks = OnRanks::by_blocks,
    .factors = FactorTraits{.matrix = FactorTraits::Matrix::definite, .shift = Shift::positive_definite},
    .make = makers_of<FactorNode>};

}  // namespace resolvent::detail
