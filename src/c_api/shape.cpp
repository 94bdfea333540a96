#include "c_api/shape.hpp"

#include "c_api/arguments.hpp"

namespace resolvent::c_api {

namespace {

RowLayout column_layout(const RowLayout& rows, Index cols, Index local_cols) {
  const Index whole = cols == RESOLVENT_DECIDE ? rows.rows() : cols;
  if (local_cols == RESOLVENT_DECIDE)
    return whole == rows.rows() ? rows : RowLayout::even(rows.context(), whole);
  const RowLayout layout = RowLayout::from_local_rows(rows.context(), local_cols);
  if (layout.rows() != whole) {
    throw InputError(fmt::format("local_cols adds up to {} over the ranks, but the matrix has {} columns",
                                 layout.rows(), whole));
  }
  return layout;
}

Form form_of(resolvent_form form) {
  if (form == RESOLVENT_PLAIN) return Form::plain;
  if (form == RESOLVENT_TRANSPOSED) return Form::transposed;
  if (form == RESOLVENT_ADJOINT) return Form::adjoint;
  throw InputError(fmt::format(
      "form is {}, but must be RESOLVENT_PLAIN, RESOLVENT_TRANSPOSED or RESOLVENT_ADJOINT", form));
}

}  // namespace

Shape Shape::of(const resolvent_context& owner, Index rows, Index cols, Index local_cols,
                resolvent_scalar_type scalar_type) {
  constexpr Index most_on_a_rank = std::numeric_limits<LocalIndex>::max();
  return owner.together([&] {
    require_size_within("rows", rows, most_on_a_rank);
    if (cols != RESOLVENT_DECIDE) require_size_within("cols", cols, most_on_a_rank * owner.context.ranks());
    if (local_cols != RESOLVENT_DECIDE) require_size_within("local_cols", local_cols, most_on_a_rank);
    with_scalar(scalar_type, [](auto /*scalar*/) {});
    owner.ranks->require_same("scalar_type", scalar_type);
    owner.ranks->require_same("cols, which counts the columns of the whole matrix,", cols);
    owner.ranks->require_same("whether local_cols is given", local_cols != RESOLVENT_DECIDE ? 1 : 0);
    const RowLayout row_layout = RowLayout::from_local_rows(owner.context, rows);
    return Shape{owner, scalar_type, row_layout, column_layout(row_layout, cols, local_cols)};
  });
}

Form Shape::agreed_form(resolvent_form form) const {
  return owner.together([&] {
    const Form which = form_of(form);
    owner.ranks->require_same("form", form);
    return which;
  });
}

resolvent_info Shape::info() const {
  resolvent_info result = info_of(owner);
  result.scalar_type = scalar_type;
  result.rows = rows.rows();
  result.cols = cols.rows();
  result.local_rows = rows.local_rows();
  result.local_cols = cols.local_rows();
  result.rows_before = rows.first_row();
  result.cols_before = cols.first_row();
  return result;
}

}  // namespace resolvent::c_api
