#pragma once

#include <string>
#include <vector>

#include "output/svg.hpp"
#include "resolvent/types.hpp"

namespace resolvent::cli {

/// Where a matrix has its entries, counted on a grid whose size does not grow with the matrix's.
class PatternPlot {
 public:
  PatternPlot(Index rows, Index cols);

  void add(Index row, Index col) { ++counts_[row / cell_rows_ * grid_cols_ + col / cell_cols_]; }

  Svg draw(const std::string& title) const;

 private:
  std::string outline_of(Index least, Index most) const;

  Index rows_;
  Index cols_;
  Index cell_rows_;  // Of the matrix, in one cell.
  Index cell_cols_;
  Index grid_rows_;
  Index grid_cols_;
  std::vector<Index> counts_;  // Row after row.
};

}  // namespace resolvent::cli
