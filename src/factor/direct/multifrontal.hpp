#pragma once

// The numeric step of the multifrontal method, on the host's threads.

#include "backend/cpu/threads.hpp"
#include "factor/direct/assembly_tree.hpp"
#include "factor/direct/panels.hpp"
#include "factor/direct/scaling.hpp"

namespace resolvent::detail::host {

/// Counts of scalars, if no pivot is delayed.
struct MemoryNeed {
  Index factors = 0;
  Index work = 0;
};

/// Throws OutOfMemoryError if the machine has less. The system would grant the memory, and end the process
/// once it was used.
void require_host_memory(const char* name, Index factor_bytes, Index work_bytes);

MemoryNeed memory_needed(const AssemblyTree& tree, const TreePartition& partition, Symmetry symmetry);

/// Replaces the factors, whose symmetry is given, and reuses their memory. A pivot that is not stable in its
/// own front is delayed to the parent's. Throws FactorisationError.
template <class S>
void factor_by_fronts(const AssemblyTree& tree, const TreePartition& partition, const ScaledMatrix<S>& matrix,
                      Threads threads, const FactorWatch& watch, PanelFactors<S>& factors);

}  // namespace resolvent::detail::host
