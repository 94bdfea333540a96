#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>

#include "sparse_peer.hpp"
#include "timing.hpp"

namespace resolvent::bench {

namespace {

/// Eigen uses its threads only with a row-major matrix, and in CG only with both triangles.
class EigenPeer final : public SparsePeer {
 public:
  EigenPeer(const SparseMatrix<double>& a, const Vector<double>& b)
      : context_(a.context()), b_(Eigen::VectorXd::Map(b.host_read().data(), b.size())) {
    const auto wide_offsets = a.row_offsets().host_read();
    const std::vector<int> offsets(wide_offsets.begin(), wide_offsets.end());
    a_ = Eigen::Map<const Matrix>(a.rows(), a.cols(), a.entries(), offsets.data(),
                                  a.columns().host_read().data(), a.values().host_read().data());
  }

  double product_seconds() override {
    return seconds_per_call(
        context_, [&] { y_.noalias() = a_ * b_; }, 0.1);
  }

  Vector<double> product() override { return {context_, std::span<const double>(y_.data(), y_.size())}; }

  double cg_seconds(int iterations) override {
    Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper> cg(a_);
    cg.setMaxIterations(iterations).setTolerance(0);
    return best_seconds(context_, [&] { y_ = cg.solve(b_); }) / static_cast<double>(cg.iterations());
  }

 private:
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

  Context context_;
  Matrix a_;
  Eigen::VectorXd b_;
  Eigen::VectorXd y_;
};

}  // namespace

std::unique_ptr<SparsePeer> make_eigen_peer(const SparseMatrix<double>& a, const Vector<double>& b) {
  return std::make_unique<EigenPeer>(a, b);
}

}  // namespace resolvent::bench
