#include "dense/operands.hpp"
#include "sparse/split/split_operations.hpp"
#include "sparse/split/split_operator.hpp"

namespace resolvent::detail {

namespace {

template <class T>
void multiply_parts(SplitMatrix<T>& a, Form form, T alpha, const DenseMatrix<T>& x, T beta,
                    DenseMatrix<T> y) {
  using V = Native<T>;
  Operation operation("sparse product across ranks", {}, a.local()->values(), a.off_rank()->values(), x, y);
  require_unbound("multiply", operation, a.context());
  SplitOperator<T>& formed = a.product(form);
  const auto width = static_cast<int>(std::min<Index>(y.cols(), max_panel_width));
  operation.read(a.local()->values());
  operation.read(a.off_rank()->values());
  formed.follow_values(Packing::if_in_use);
  formed.reserve(width);

  const Panel<const V> input = read_panel(operation, x);
  const Panel<V> output = beta == T{0} ? overwrite_panel(operation, y) : modify_panel(operation, y);
  for (Index first = 0; first < y.cols(); first += width) {
    const auto count = static_cast<int>(std::min<Index>(width, y.cols() - first));
    // An empty rank's panels may have no memory to point into.
    const auto columns = [&]<class Entry>(const Panel<Entry>& panel) {
      return Columns<Entry>{panel.empty() ? panel.data : &panel(0, first), panel.empty() ? 0 : panel.stride,
                            count};
    };
    formed.apply_scaled(to_native(alpha), columns(input), to_native(beta), columns(output));
  }
}

}  // namespace

template <class T>
void split_product(SplitMatrix<T>& a, Form form, T alpha, const DenseMatrix<T>& x, T beta, DenseMatrix<T>& y,
                   std::array<const char*, 2> names) {
  require_layout("multiply", names[1], y.row_layout(), transposes(form) ? a.column_layout() : a.row_layout());
  if (alpha == T{0} || y.cols() == 0) return y.local().scale(beta);
  require_layout("multiply", names[0], x.row_layout(), transposes(form) ? a.row_layout() : a.column_layout());
  if (!conjugates<T>(form)) form = transposes(form) ? Form::transposed : Form::plain;
  multiply_parts(a, form, alpha, x.local(), beta, y.local());
}

#define RV_INSTANTIATE(T)                                                                          \
  template void split_product(SplitMatrix<T>&, Form, T, const DenseMatrix<T>&, T, DenseMatrix<T>&, \
                              std::array<const char*, 2>);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
