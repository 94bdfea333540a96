#include "compose/subdomain_solves.hpp"

namespace resolvent::detail {

namespace {

/// Each rank solves with its local block.
template <class T>
class BlockJacobi final : public SubdomainSolves<T> {
 public:
  explicit BlockJacobi(const NodeInputs<T>& inputs)
      : SubdomainSolves<T>(inputs, {}, inputs.branches().front()) {}
};

constexpr std::array bjacobi_options{Option{"-pc_bjacobi_local_blocks", "1", always_so}};

}  // namespace

const PreconditionerType bjacobi_type{.name = "bjacobi",
                                      .options = bjacobi_options,
                                      .prefixes = subdomain_prefixes,
                                      .is_implied = true,
                                      .branches = subdomain_branch,
                                      .properties = {.reach = Reach::local},

                                      .make = makers_of<BlockJacobi>};

}  // namespace resolvent::detail
