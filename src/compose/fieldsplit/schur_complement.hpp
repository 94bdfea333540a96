#pragma once

#include "compose/fieldsplit/field_blocks.hpp"
#include "compose/fieldsplit/field_solver.hpp"

namespace resolvent::detail {

/// S = A₁₁ − A₁₀ A₀₀⁻¹ A₀₁, as a matrix with no entries. The solver of field 0 stands for A₀₀⁻¹, and must
/// have followed the values first.
template <class T>
class SchurComplement final : public MatrixSource<T> {
 public:
  using V = Native<T>;

  SchurComplement(FieldBlocks<T>& blocks, FieldSolver<T>& first, Orientation orientation = Orientation::plain)
      : MatrixSource<T>(blocks.field(1).layout, blocks.field(1).layout),
        blocks_(blocks),
        first_(first),
        orientation_(orientation),
        product_(blocks.field(1).layout) {}

  FieldBlocks<T>& field_blocks() const { return blocks_; }

  const Operator<V>& exact() const override { return product_; }
  void reserve(int columns) override;
  double norm() override;

 private:
  /// It stays in its place while the formula behind it is renewed.
  struct Product final : Operator<V> {
    explicit Product(const RowLayout& layout)
        : Operator<V>(backend_of(layout.context()), ranks_of(layout.context()), layout.local_rows()) {}

    void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
      formula->apply(x, y, stopped);
    }
    int launches() const override { return formula->launches(); }
    bool can_be_captured() const override { return formula->can_be_captured(); }

    SharedOperator<V> formula;
  };

  bool take_up_values() override;
  MatrixSource<T>& current_adjoint() override;

  FieldBlocks<T>& blocks_;
  FieldSolver<T>& first_;
  Orientation orientation_;
  Product product_;
  SharedOperator<V> first_inverse_;
  int columns_ = 0;
  std::unique_ptr<SchurComplement> adjoint_;
};

}  // namespace resolvent::detail
