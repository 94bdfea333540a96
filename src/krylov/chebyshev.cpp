#include "krylov/chebyshev.hpp"

#include <fmt/core.h>

#include "krylov/recurrence.hpp"
#include "krylov/spectrum.hpp"

namespace resolvent::detail {

namespace {

template <class V>
class ChebyshevIteration final : public Recurrence<V, chebyshev::State<V>> {
 public:
  ChebyshevIteration(const System<V>& system, const Spectrum& spectrum)
      : Recurrence<V, chebyshev::State<V>>(
            system, {.work_vectors = 4, .own_launches = system.is_unfolded() ? 3 : 2}, 1),
        spectrum_(spectrum) {}

  Columns<V> right_hand_sides() const override { return r_; }
  Columns<V> solutions() const override { return x_; }
  bool outlives_values() const override { return !spectrum_.is_estimate; }

  std::string describe() const override {
    const auto [min, max] = spectrum_.bounds;
    if (spectrum_.failure != Stop::running) return "no eigenvalue bounds could be estimated";
    if (min == max) return fmt::format("scale {:g}", 1 / min);
    return fmt::format("eigenvalues from {:.4g} to {:.4g}{}", min, max,
                       spectrum_.is_estimate ? " (estimated)" : "");
  }

 private:
  void start() override {
    for (int column = 0; column < this->columns(); ++column) {
      this->outcomes()[column].stop_if(spectrum_.failure != Stop::running, spectrum_.failure);
    }
    this->begin_state(chebyshev::State<V>::on(spectrum_.bounds.min, spectrum_.bounds.max));
    this->zero(x_);
    this->zero(d_);
    update_direction();
  }

  // Besides the matrix, 10 passes over vectors with Jacobi.
  void iterate(int /*index_in_period*/) override {
    this->matrix().apply(d_, q_, this->stopped());
    this->template decide<chebyshev::TestResidual<V>>(
        this->step({}, chebyshev::UpdateSolution<V>{x_.data, r_.data, d_.data, q_.data, this->folded(),
                                                    !this->is_unfolded()}));
    if (this->is_unfolded()) update_direction();
  }

  void update_direction() {
    const Operator<V>* inverse = this->preconditioner();
    if (inverse != nullptr) inverse->apply(r_, q_, this->stopped());
    this->step({}, chebyshev::UpdateDirection<V>{d_.data, (inverse != nullptr ? q_ : r_).data});
  }

  const Spectrum spectrum_;
  const Columns<V> x_ = this->work_vector(0);
  const Columns<V> r_ = this->work_vector(1);
  const Columns<V> d_ = this->work_vector(2);
  const Columns<V> q_ = this->work_vector(3);
};

}  // namespace

template <class V>
std::unique_ptr<KrylovMethod<V>> make_chebyshev(const System<V>& system) {
  const std::optional<EigenvalueBounds>& given = system.options.chebyshev_eigenvalues;
  return std::make_unique<ChebyshevIteration<V>>(system,
                                                 given ? Spectrum{*given} : estimate_spectrum(system));
}

RV_INSTANTIATE_METHOD(make_chebyshev)

}  // namespace resolvent::detail
