#pragma once

// Finds the pressure among a cell's unknowns, and the combination of its equations that depends least on the
// others. Nothing here depends on the units of the unknowns. All of it is collective, and blocks.

#include "compose/auxiliary/cpr_kernels.hpp"
#include "operator/matrix_source.hpp"

namespace resolvent::detail {

/// What a cell's weighted equations are freed of.
enum class Decoupling {
  true_impes,   ///< The other unknowns' accumulation terms, which are A's column sums since fluxes cancel.
  quasi_impes,  ///< Their entries in the diagonal block.
  sum,          ///< Nothing: the weights are 1.
};

/// The unknowns of each cell, by full blocks in the pattern or else by a pressure among them. 1 if it shows
/// neither.
template <class T>
int find_cell_size(MatrixSource<T>& matrix);

/// Only differences of pressure drive a flow, so it is the unknown whose entries in a row come nearest to
/// adding up to zero. With no size given, and none that the pattern shows, the same test chooses that.
/// Throws InputError, with the options' prefix, if there is no size above 1, or the index is not below it.
template <class T>
PlaceInCell find_pressure(MatrixSource<T>& matrix, std::optional<Index> size, std::optional<Index> index,
                          const std::string& prefix);

/// Writes a weight for each row, and returns the method. With none named, it is `true_impes` if the equations
/// are in conservative form, and else `quasi_impes`.
template <class T>
Decoupling weigh_equations(MatrixSource<T>& matrix, PlaceInCell pressure, std::optional<Decoupling> named,
                           Native<T>* weights);

}  // namespace resolvent::detail
