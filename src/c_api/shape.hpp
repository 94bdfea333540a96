#pragma once

#include "c_api/context.hpp"
#include "resolvent/dense_matrix.hpp"
#include "resolvent/row_layout.hpp"

namespace resolvent::c_api {

/// A matrix's context, its scalar type, and how its rows and its columns are split among the ranks.
struct Shape {
  /// From sizes as resolvent.h describes them. Collective.
  static Shape of(const resolvent_context& owner, Index rows, Index cols, Index local_cols,
                  resolvent_scalar_type scalar_type);

  /// Those of x and of y in y = form(A) x.
  const RowLayout& input_layout(Form form) const { return form == Form::plain ? cols : rows; }
  const RowLayout& output_layout(Form form) const { return form == Form::plain ? rows : cols; }
  /// Throws unless all ranks name the same form.
  Form agreed_form(resolvent_form form) const;
  resolvent_info info() const;

  resolvent_context owner;
  resolvent_scalar_type scalar_type;
  RowLayout rows;
  RowLayout cols;
};

}  // namespace resolvent::c_api
