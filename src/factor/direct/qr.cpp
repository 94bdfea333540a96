#include "operator/node.hpp"

namespace resolvent::detail {

namespace {

void validate_qr(const SolverOptions& options) {
  if (iterates(options)) {
    throw InputError("-ksp_type " + std::string(to_string(*options.method)) +
                     " cannot be used with -pc_type qr, which goes only with preonly");
  }
}

template <class T>
OwnedNode<T> refuse_sparse_qr(const NodeInputs<T>& inputs) {
  throw InputError("-" + inputs.prefix + "pc_type qr needs a dense matrix, but this one is sparse");
}

}  // namespace

/// Only direct_solve() has it.
const PreconditionerType qr_type{
    .name = "qr",
    .validate = validate_qr,
    .properties = {.reach = Reach::exact},
    .needs = Needs::nothing,
    .make = {refuse_sparse_qr<float>, refuse_sparse_qr<double>, refuse_sparse_qr<std::complex<float>>,
             refuse_sparse_qr<std::complex<double>>}};

}  // namespace resolvent::detail
