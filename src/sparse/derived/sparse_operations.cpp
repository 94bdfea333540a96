#include "resolvent/sparse_operations.hpp"

#include "dense/panel.hpp"
#include "sparse/derived/derived_blocks.hpp"
#include "sparse/split/listed_indices.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// A distributed matrix's is the whole matrix's, not its blocks'.
template <class T>
std::shared_ptr<Derivation>& derivation_of(const SparseMatrix<T>& matrix) {
  return split_of(matrix) ? split_of(matrix)->derivation : storage_of(matrix)->derivation;
}

/// The blocks that from_blocks() was given may be derived too.
template <class T>
Derivation::Sources sources_of(std::initializer_list<const SparseMatrix<T>*> matrices) {
  Derivation::Sources sources;
  for (const SparseMatrix<T>* matrix : matrices) {
    if (split_of(*matrix)) sources.derivations.push_back(split_of(*matrix)->derivation);
    blocks_of(*matrix).for_each([&](SparseStorage<T>& block) {
      sources.values.push_back(window_of(block.values()));
      sources.derivations.push_back(block.derivation);
    });
  }
  std::erase(sources.derivations, nullptr);
  return sources;
}

/// Runs `derive` on the ranks of the first distributed operand, and ties its result to the operands.
template <class T, class Derive>
DerivedMatrix<T> published(std::initializer_list<const SparseMatrix<T>*> operands, Derive derive) {
  const auto distributed =
      std::ranges::find_if(operands, [](const auto* a) { return split_of(*a) != nullptr; });
  const Communicator& ranks =
      distributed != operands.end() ? ranks_of((*distributed)->context()) : Communicator::alone();
  return ranks.together([&] {
    DerivedBlocks<T> derived = derive();
    SparseMatrix<T> result = derived.blocks.matrix();
    derivation_of(result) = std::make_shared<Derivation>(
        result.context(), sources_of(operands), sources_of<T>({&result}).values, std::move(derived.refresh));
    return Internals::make<DerivedMatrix<T>>(std::move(result));
  });
}

void require_distinct(const char* operation, const char* what, const RowLayout& owners,
                      const IndexList& list) {
  if (owners.context().is_distributed()) {
    const ListedPlaces places(operation, what, owners, list);
  } else {
    ranks_in_list(operation, what, owners.context(), list, owners.rows());
  }
}

}  // namespace

template <Scalar T>
void DerivedMatrix<T>::refresh() {
  const std::shared_ptr<Derivation> derivation = derivation_of(*this);
  if (!derivation) throw InputError("refresh: another matrix was assigned to this derived one");
  derivation->refresh();
}

template <Scalar T>
DerivedMatrix<T> transpose(const SparseMatrix<T>& a) {
  return published<T>({&a}, [&] { return derive_transpose(blocks_of(a), Form::transposed); });
}

template <Scalar T>
DerivedMatrix<T> adjoint(const SparseMatrix<T>& a) {
  return published<T>({&a}, [&] { return derive_transpose(blocks_of(a), Form::adjoint); });
}

template <Scalar T>
DerivedMatrix<T> submatrix(const SparseMatrix<T>& a, const IndexList& rows, const IndexList& cols) {
  return published<T>({&a}, [&] { return derive_selection("submatrix", blocks_of(a), rows, cols); });
}

/// The selection itself refuses a repeated column.
template <Scalar T>
DerivedMatrix<T> permute(const SparseMatrix<T>& a, const IndexList& rows, const IndexList& cols) {
  return published<T>({&a}, [&] {
    const Blocks<T> blocks = blocks_of(a);
    require_size("permute", "the length of the list of rows", blocks.ranks().total(rows.size()), a.rows());
    require_size("permute", "the length of the list of columns", blocks.ranks().total(cols.size()), a.cols());
    require_distinct("permute", "row", blocks.rows, rows);
    return derive_selection("permute", blocks, rows, cols);
  });
}

template <Scalar T>
DerivedMatrix<T> add(std::type_identity_t<T> alpha, const SparseMatrix<T>& a, std::type_identity_t<T> beta,
                     const SparseMatrix<T>& b) {
  return published<T>({&a, &b}, [&] {
    const Blocks<T> first = blocks_of(a);
    const Blocks<T> second = blocks_of(b);
    require_same_shape("add", "B", first, second);
    return derive_sum(alpha, first, beta, second);
  });
}

template <Scalar T>
DerivedMatrix<T> multiply(const SparseMatrix<T>& a, const SparseMatrix<T>& b) {
  return published<T>({&a, &b}, [&] {
    require_size("multiply", "the number of rows of B", b.rows(), a.cols());
    require_layout("multiply", "B", b.row_layout(), a.column_layout());
    return derive_product(blocks_of(a), blocks_of(b));
  });
}

template <Scalar T>
DerivedMatrix<T> galerkin_product(const SparseMatrix<T>& a, const SparseMatrix<T>& p, Form left) {
  return published<T>({&a, &p}, [&] {
    constexpr const char* name = "galerkin_product";
    require_size(name, "the number of columns of A", a.cols(), a.rows());
    require_size(name, "the number of rows of P", p.rows(), a.rows());
    require_layout(name, "the transpose of A", a.column_layout(), a.row_layout());
    require_layout(name, "P", p.row_layout(), a.row_layout());
    if (!transposes(left)) throw InputError("galerkin_product: the form must be transposed or adjoint");
    const DerivedBlocks<T> restriction = derive_transpose(blocks_of(p), left);
    const DerivedBlocks<T> ap = derive_product(blocks_of(a), blocks_of(p));
    DerivedBlocks<T> result = derive_product(restriction.blocks, ap.blocks);
    result.refresh = in_sequence({restriction.refresh, ap.refresh, result.refresh});
    return result;
  });
}

#define RV_INSTANTIATE(T)                                                                          \
  template class DerivedMatrix<T>;                                                                 \
  template DerivedMatrix<T> transpose(const SparseMatrix<T>&);                                     \
  template DerivedMatrix<T> adjoint(const SparseMatrix<T>&);                                       \
  template DerivedMatrix<T> submatrix(const SparseMatrix<T>&, const IndexList&, const IndexList&); \
  template DerivedMatrix<T> permute(const SparseMatrix<T>&, const IndexList&, const IndexList&);   \
  template DerivedMatrix<T> add<T>(T, const SparseMatrix<T>&, T, const SparseMatrix<T>&);          \
  template DerivedMatrix<T> multiply(const SparseMatrix<T>&, const SparseMatrix<T>&);              \
  template DerivedMatrix<T> galerkin_product(const SparseMatrix<T>&, const SparseMatrix<T>&, Form);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
