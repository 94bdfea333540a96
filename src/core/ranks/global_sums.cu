#include "backend/gpu/launch.cuh"
#include "core/ranks/global_sums.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(ForEachWarp<AddTeams>)

}  // namespace resolvent::detail
