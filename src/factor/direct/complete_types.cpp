#include "factor/factor_node.hpp"

namespace resolvent::detail {

namespace {

constexpr PreconditionerType complete_type(std::string_view name, FactorTraits::Matrix matrix) {
  const bool is_definite = matrix == FactorTraits::Matrix::definite;
  return {.name = name,
          .options = factor_options,
          .validate = validate_factor_options,
          .properties = {.reach = Reach::exact},
          .adjust =
              [](const SolverOptions& options, Demands /*demands*/, PreconditionerProperties& own) {
                if (options.factor.precision == Precision::single) own.reach = Reach::global;
              },
          .on_ranks = OnRanks::gathered,
          .lost_pivot = is_definite ? StopReason::indefinite_matrix : StopReason::singular,
          .factors = FactorTraits{.matrix = matrix},
          .make = makers_of<FactorNode>};
}

}  // namespace

/// With threshold pivoting.
const PreconditionerType lu_type = complete_type("lu", FactorTraits::Matrix::general);
/// With 1 × 1 and 2 × 2 pivots.
const PreconditionerType ldlt_type = complete_type("ldlt", FactorTraits::Matrix::symmetric);
/// With no pivoting.
const PreconditionerType cholesky_type = complete_type("cholesky", FactorTraits::Matrix::definite);

}  // namespace resolvent::detail
