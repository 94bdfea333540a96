#include "factor/factor_node.hpp"

namespace resolvent::detail {

namespace {

constexpr auto sor_options = [] {
  constexpr std::array own{
      field<&SolverOptions::sor_omega>("-pc_sor_omega", "NUMBER", "the relaxation factor (1)"),
      Option{"-pc_sor_its", "1", always_so}, Option{"-pc_sor_symmetric", "", always_so},
      Option{"-pc_sor_local_symmetric", "", always_so}};
  std::array<Option, factor_options.size() + own.size()> all{};
  std::ranges::copy(own, std::ranges::copy(factor_options, all.begin()).out);
  return all;
}();

void validate_sor(const SolverOptions& options) {
  const double omega = options.sor_omega.value_or(1);
  if (!(omega > 0 && omega < 2)) refuse_range("-pc_sor_omega", omega, "between 0 and 2");
  validate_factor_options(options);
}

}  // namespace

/// One forward and one backward sweep, which is a factorisation with no elimination.
const PreconditionerType sor_type{.name = "sor",
                                  .options = sor_options,
                                  .validate = validate_sor,
                                  .properties = {.reach = Reach::local},
                                  .on_ranks = OnRanks::by_blocks,
                                  .factors = FactorTraits{.eliminates = false},
                                  .make = makers_of<FactorNode>};

}  // namespace resolvent::detail
