#include "distributed/solver/solving.hpp"
#include "solver/node_contract.hpp"

namespace resolvent::testing {
namespace {

TEST(DistributedNodes, KeepTheContractOnThreeRanks) {
  on_every_group([](const Context& context) {
    if (context.ranks() != 3 && tested_transport() != mpi::Transport::nvshmem) return;
    // On one device a rank has no rows.
    const RowLayout layout = context.device() == Device::cpu ? uneven_layout(context, contract_rows, 12)
                                                             : RowLayout::even(context, contract_rows);
    expect_contract_of_preconditioners(layout);
    expect_contract_of_inner_methods(layout);
  });
}

}  // namespace
}  // namespace resolvent::testing
