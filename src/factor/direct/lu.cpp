#include "factor/factor_node.hpp"

namespace resolvent::detail {

/// Complete factors, with threshold pivoting.
const PreconditionerType lu_type{.name = "lu",
                                 .options = factor_options,
                                 .validate = validate_factor_options,
                                 .properties = {.reach = Reach::exact},
                                 .on_ranks = OnRanks::gathered,
                                 .lost_pivot = StopReason::singular,
                                 .make = makers_of<FactorNode>};

}  // namespace resolvent::detail
