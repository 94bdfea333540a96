#include "factor/factor_node.hpp"

namespace resolvent::detail {

/// Complete factors of a Hermitian definite matrix.
const PreconditionerType cholesky_type{.name = "cholesky",
                                       .options = factor_options,
                                       .validate = validate_factor_options,
                                       .properties = {.reach = Reach::exact},
                                       .on_ranks = OnRanks::gathered,
                                       .lost_pivot = StopReason::indefinite_matrix,
                                       .make = makers_of<FactorNode>};

}  // namespace resolvent::detail
