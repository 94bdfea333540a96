#pragma once

#include <memory>

#include "resolvent/context.hpp"

namespace resolvent {

/// How rows are split among a context's ranks: each owns one range, in the order of the ranks, and may own
/// none. Making one is collective.
class RowLayout {
 public:
  /// Nearly equal shares. Where they are large, they do not cut through blocks of up to 8 rows.
  static RowLayout even(const Context& context, Index rows);
  /// Each rank says how many rows it owns.
  static RowLayout from_local_rows(const Context& context, Index local_rows);

  // There is no move, which would leave an empty layout behind.
  RowLayout(const RowLayout& other) noexcept;
  RowLayout& operator=(const RowLayout& other) noexcept;
  ~RowLayout();

  const Context& context() const;
  Index rows() const { return first_row_of(context().ranks()); }
  Index local_rows() const { return first_row_of(context().rank() + 1) - first_row(); }
  Index first_row() const { return first_row_of(context().rank()); }
  /// For any rank, or for one past the last.
  Index first_row_of(int rank) const;
  /// Throws InputError if there is no such row.
  int owner(Index row) const;

  friend bool operator==(const RowLayout& a, const RowLayout& b);

 private:
  struct Shares;
  explicit RowLayout(std::shared_ptr<const Shares> shares) : shares_(std::move(shares)) {}

  std::shared_ptr<const Shares> shares_;
};

}  // namespace resolvent
