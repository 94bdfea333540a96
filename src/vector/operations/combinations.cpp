// Vector's linear combinations: scale, axpy and their relatives are all cases of combine().

#include "core/launch.hpp"
#include "core/operation.hpp"
#include "resolvent/vector.hpp"
#include "vector/cost.hpp"
#include "vector/kernels.hpp"
#include "vector/own_rows.hpp"
#include "vector/update_kernels.hpp"

namespace resolvent {

using namespace detail;

namespace {

/// The output itself and 16 other vectors.
constexpr std::size_t terms_per_pass = 17;

template <class T>
struct Operand {
  const char* length;  // What to call its length in an error.
  T coefficient;
  const Vector<T>* vector;
};

template <class V>
struct Term {
  V coefficient;
  const V* entries;
};

template <int Width, class V>
void generate_padded(Backend& backend, Index n, V* out, std::span<const Term<V>> terms) {
  updates::Combination<V, Width> kernel{.count = static_cast<int>(terms.size())};
  for (int k = 0; k < Width; ++k) {
    const Term<V>& term = terms[std::min(k, kernel.count - 1)];
    kernel.coefficients[k] = term.coefficient;
    kernel.vectors[k] = term.entries;
  }
  if constexpr (Width == terms_per_pass) {
    for_each(backend, n, updates::WideCombination<V, Width>{out, kernel});
  } else {
    generate(backend, n, out, kernel);
  }
}

/// out = Σ terms, with the narrowest kernel that holds them.
template <class V>
void one_pass(Backend& backend, Index n, V* out, std::span<const Term<V>> terms) {
  if (terms.empty()) return generate(backend, n, out, Constant<V>{0});
  const auto [alpha, x] = terms.back();
  if (terms.size() == 1) return generate(backend, n, out, Scaled<V>{alpha, x});
  if (terms.size() == 2 && terms[0].coefficient == V{1}) {
    return generate(backend, n, out, Axpy<V>{alpha, x, terms[0].entries});
  }
  if (terms.size() == 2) return generate_padded<2>(backend, n, out, terms);
  if (terms.size() == 3) return generate_padded<3>(backend, n, out, terms);
  if (terms.size() <= 5) return generate_padded<5>(backend, n, out, terms);
  if (terms.size() <= 9) return generate_padded<9>(backend, n, out, terms);
  generate_padded<terms_per_pass>(backend, n, out, terms);
}

/// out = Σ terms. Each pass after the first adds to the last one's result.
template <class V>
void add_up(Backend& backend, Index n, V* out, std::span<Term<V>> terms) {
  while (terms.size() > terms_per_pass) {
    one_pass<V>(backend, n, out, terms.first(terms_per_pass));
    terms = terms.subspan(terms_per_pass - 1);
    terms[0] = {1, out};
  }
  one_pass<V>(backend, n, out, terms);
}

/// A coefficient of 1 needs no product.
template <class T>
Cost combination_cost(Index n, T beta, const std::vector<Operand<T>>& operands) {
  double terms = beta != T{0};
  double products = beta != T{0} && beta != T{1};
  for (const Operand<T>& operand : operands) {
    terms += 1;
    products += operand.coefficient != T{1};
  }
  const double sums = std::max(terms - 1, 0.0);
  return entrywise_cost<T>(n, (products + sums) / 2, terms + 1);
}

/// out = beta out + Σ operands. A vector whose coefficient is zero is not read.
template <class T>
void combine(const char* name, Vector<T>& out, T beta, std::type_identity_t<std::vector<Operand<T>>> operands,
             Operation::Aliasing aliasing = Operation::Aliasing::entrywise) {
  for (const Operand<T>& operand : operands) {
    require_same_context(name, out.context(), operand.vector->context());
    require_size(name, operand.length, operand.vector->size(), out.size());
  }
  std::erase_if(operands, [](const Operand<T>& operand) { return operand.coefficient == T{0}; });
  if (operands.empty() && beta == T{1}) return;

  const bool reads_output = beta != T{0};
  Operation operation(name, combination_cost(out.size(), beta, operands), out);
  for (const Operand<T>& operand : operands) operation.include(window_of(*operand.vector));

  std::vector<Term<Native<T>>> terms;
  terms.reserve(operands.size() + 1);
  for (const Operand<T>& operand : operands) {
    terms.push_back({to_native(operand.coefficient), operation.read(*operand.vector)});
  }
  auto* result = reads_output ? operation.modify(out, aliasing) : operation.overwrite(out, aliasing);
  if (reads_output) terms.insert(terms.begin(), {to_native(beta), result});
  add_up(operation.backend(), out.size(), result, std::span(terms));
}

/// Picks the overload whose coefficients are on the host.
template <class T, class... Arguments>
using VectorUpdate = void (Vector<T>::*)(Arguments...);

constexpr const char* of_x = "the length of x";
constexpr const char* of_y = "the length of y";

}  // namespace

template <Scalar T>
void Vector<T>::scale(T alpha) {
  if (any_distributed(*this))
    return on_own_rows<VectorUpdate<T, T>>("vector scale", &Vector::scale, *this, alpha);
  combine("vector scale", *this, alpha, {});
}

template <Scalar T>
void Vector<T>::axpy(T alpha, const Vector& x) {
  if (any_distributed(*this, x))
    return on_own_rows<VectorUpdate<T, T, const Vector&>>("vector axpy", &Vector::axpy, *this, alpha, x);
  combine("vector axpy", *this, T{1}, {{of_x, alpha, &x}});
}

template <Scalar T>
void Vector<T>::aypx(T beta, const Vector& x) {
  if (any_distributed(*this, x))
    return on_own_rows<VectorUpdate<T, T, const Vector&>>("vector aypx", &Vector::aypx, *this, beta, x);
  combine("vector aypx", *this, beta, {{of_x, T{1}, &x}});
}

template <Scalar T>
void Vector<T>::axpby(T alpha, const Vector& x, T beta) {
  if (any_distributed(*this, x))
    return on_own_rows<VectorUpdate<T, T, const Vector&, T>>("vector axpby", &Vector::axpby, *this, alpha, x,
                                                             beta);
  combine("vector axpby", *this, beta, {{of_x, alpha, &x}});
}

template <Scalar T>
void Vector<T>::waxpy(T alpha, const Vector& x, const Vector& y) {
  if (any_distributed(*this, x, y))
    return on_own_rows<VectorUpdate<T, T, const Vector&, const Vector&>>("vector waxpy", &Vector::waxpy,
                                                                         *this, alpha, x, y);
  combine("vector waxpy", *this, T{0}, {{of_y, T{1}, &y}, {of_x, alpha, &x}});
}

template <Scalar T>
void Vector<T>::axpbypcz(T alpha, const Vector& x, T beta, const Vector& y, T gamma) {
  if (any_distributed(*this, x, y))
    return on_own_rows("vector axpbypcz", &Vector::axpbypcz, *this, alpha, x, beta, y, gamma);
  combine("vector axpbypcz", *this, gamma, {{of_x, alpha, &x}, {of_y, beta, &y}});
}

template <Scalar T>
void Vector<T>::multi_axpy(std::span<const T> alphas, std::span<const Vector> xs) {
  if (any_distributed(*this, xs))
    return on_own_rows<VectorUpdate<T, std::span<const T>, std::span<const Vector>>>(
        "vector multi_axpy", &Vector::multi_axpy, *this, alphas, xs);
  require_size("vector multi_axpy", "the number of coefficients", std::ssize(alphas), std::ssize(xs));
  std::vector<Operand<T>> operands;
  for (std::size_t j = 0; j < xs.size(); ++j)
    operands.push_back({"the length of one of xs", alphas[j], &xs[j]});
  // A second pass would read this vector after the first had changed it.
  combine("vector multi_axpy", *this, T{1}, std::move(operands), Operation::Aliasing::refused);
}

#define RV_INSTANTIATE(T)                                                   \
  template void Vector<T>::scale(T);                                        \
  template void Vector<T>::axpy(T, const Vector&);                          \
  template void Vector<T>::aypx(T, const Vector&);                          \
  template void Vector<T>::axpby(T, const Vector&, T);                      \
  template void Vector<T>::waxpy(T, const Vector&, const Vector&);          \
  template void Vector<T>::axpbypcz(T, const Vector&, T, const Vector&, T); \
  template void Vector<T>::multi_axpy(std::span<const T>, std::span<const Vector>);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
