#include "factor/factor_node.hpp"

namespace resolvent::detail {

/// Complete factors of a symmetric or Hermitian matrix that need not be definite, with 1 × 1 and 2 × 2
/// pivots.
const PreconditionerType ldlt_type{.name = "ldlt",
                                   .options = factor_options,
                                   .validate = validate_factor_options,
                                   .properties = {.reach = Reach::exact},
                                   .on_ranks = OnRanks::gathered,
                                   .lost_pivot = StopReason::singular,
                                   .make = makers_of<FactorNode>};

}  // namespace resolvent::detail
