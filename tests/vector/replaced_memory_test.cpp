#include <gmock/gmock.h>

#include <deque>

#include "core/buffer.hpp"
#include "core/internals.hpp"
#include "resolvent/solver.hpp"
#include "support/devices.hpp"
#include "support/host_matrix.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

using Entries = std::vector<double>;

/// An array of the user's on one side. It outlives its deleter, which fills it with NaN so that a later use
/// shows.
class GivenArray {
 public:
  GivenArray(const Context& context, Memory where, const Entries& values)
      : backend_(where == Memory::host ? detail::backend_of(context).host() : detail::backend_of(context)),
        buffer_(backend_, std::ssize(values)) {
    write(values);
  }

  double* data() const { return buffer_.data(); }
  std::function<void(double*)> deleter() {
    return [this](double* /*data*/) {
      ++deletions;
      write(Entries(buffer_.size(), not_a_number<double>()));
    };
  }
  Entries read() const {
    Entries values(buffer_.size());
    backend_.copy(values.data(), data(), {buffer_.bytes()}, detail::Direction::to_host);
    return values;
  }

  int deletions = 0;

 private:
  void write(const Entries& values) {
    backend_.copy(data(), values.data(), {buffer_.bytes()}, detail::Direction::to_device);
  }

  detail::Backend& backend_;
  detail::Buffer<double> buffer_;
};

void on_each_side(const std::function<void(const Context&, Memory)>& test) {
  on_every_device([&](const Context& context) {
    for (const Memory where : {Memory::host, Memory::device}) test(context, where);
  });
}

TEST(ReplacedMemory, IsSeenByViewsAndTheFormerIsFreedAfterItsWork) {
  on_each_side([](const Context& context, Memory where) {
    GivenArray first(context, where, {1, 2, 3});
    GivenArray second(context, where, {4, 5, 6});
    GivenArray third(context, where, {7, 8, 9});
    {
      Vector<double> x(context, 3);
      Vector<double> tail = x.view(1, 2);
      x.set(-1);
      const Index before = context.counters().bytes_in_use;
      x.replace_memory(first.data(), where, first.deleter());
      EXPECT_EQ(context.counters().bytes_in_use, before - 3 * Index{sizeof(double)});
      const Vector<double> copy = tail.duplicate();
      x.replace_memory(second.data(), where);
      EXPECT_EQ(first.deletions, 1);
      EXPECT_EQ(copy.to_host(), (Entries{2, 3}));
      tail.scale(2);
      x.replace_memory(third.data(), where, third.deleter());
      EXPECT_EQ(second.read(), (Entries{4, 10, 12}));
      x = Vector<double>(context, 0);
      EXPECT_EQ(tail.sum(), 17);
      EXPECT_EQ(third.deletions, 0);
    }
    EXPECT_EQ(first.deletions, 1);
    EXPECT_EQ(third.deletions, 1);
  });
}

TEST(ReplacedMemory, OfADenseMatrixKeepsItsLeadingDimension) {
  on_each_side([](const Context& context, Memory where) {
    const GivenArray padded(context, where, {1, 2, -1, 3, 4});
    DenseMatrix<double> a(context, 2, 2, 3);
    const Vector<double> column = a.column(1);
    a.replace_memory(padded.data(), where);
    a.scale(2);
    EXPECT_EQ(column.to_host(), (Entries{6, 8}));
    EXPECT_EQ(padded.read(), (Entries{2, 4, -1, 6, 8}));
    EXPECT_THROW(a.column(0).replace_memory(padded.data(), where), InputError);
  });
}

TEST(ReplacedMemory, StaysTheUsersIfItIsRefused) {
  on_each_side([](const Context& context, Memory where) {
    GivenArray given(context, where, {4, 5, 6});
    const GivenArray lent(context, where, {0, 0, 0});
    Vector<double> x(context, Entries{1, 2, 3});
    const auto replace = [&](Vector<double> target) {
      target.replace_memory(given.data(), where, given.deleter());
    };
    EXPECT_EQ(refusal<InputError>([&] { replace(x.view(0, 2)); }),
              "a view cannot replace its memory: only the whole object can");
    EXPECT_THROW(replace(std::as_const(x).local()), AccessError);
    EXPECT_THROW(x.replace_memory(nullptr, where, given.deleter()), InputError);
    {
      const auto guard = x.host_read();
      EXPECT_THROW(replace(x.local()), AccessError);
    }
    {
      const Borrowed loan = x.borrow(lent.data(), where);
      EXPECT_THROW(replace(x.local()), AccessError);
    }
    double* own = where == Memory::host ? x.host_modify().data() : x.device_modify().data();
    EXPECT_THAT(refusal<InputError>([&] { x.replace_memory(own + 1, where); }),
                ::testing::HasSubstr("object's own"));
    EXPECT_EQ(x.to_host(), (Entries{1, 2, 3}));

    x.replace_memory(given.data(), where);
    replace(x.local());
    EXPECT_THROW(replace(x.local()), InputError);
    EXPECT_EQ(given.deletions, 0);
    EXPECT_EQ(x.sum(), 15);
  });
}

/// The matrix, or the preconditioner's, gets new memory with other values before each solve.
void expect_solver_to_follow(const Context& context, const char* options, bool has_own_matrix) {
  SCOPED_TRACE(std::string(options) + (has_own_matrix ? ", with a preconditioner matrix" : ""));
  HostMatrix<double> host = dominant_matrix<double>(stencil(24, 24), Symmetry::hermitian);
  std::deque<GivenArray> arrays;
  SparseMatrix<double> a = host.on(context);
  SparseMatrix<double> p = host.on(context);
  Solver<double> solver(a, options);
  if (has_own_matrix) solver.set_preconditioner_matrix(p);
  const Entries b = random_values<double>(host.rows(), 1);
  for (int round = 0; round < 3; ++round) {
    host.for_each_entry([&](Index row, Index k) { host.values[k] *= host.columns[k] == row ? 2.01 : 2; });
    GivenArray& given = arrays.emplace_back(context, Memory::device, host.values);
    (has_own_matrix ? p : a).values().replace_memory(given.data(), Memory::device, given.deleter());
    if (has_own_matrix) a.values().copy_from(p.values());
    Vector<double> x = a.input_vector();
    EXPECT_TRUE(solver.solve(Vector<double>(context, b), x).converged()) << "round " << round;
    EXPECT_LT(host.relative_residual(b, x.to_host()), 1e-7);
  }
}

TEST(ReplacedMemory, OfAMatrixIsSeenByItsSolvers) {
  on_every_device([](const Context& context) {
    for (const char* options :
         {"-ksp_type cg -pc_type jacobi", "-ksp_type gmres -pc_type ilu", "-ksp_type cg -pc_type sor",
          "-ksp_type cg -pc_type gamg", "-ksp_type cg -pc_type gamg -mat_format csr",
          "-ksp_type cg -pc_type gamg -pc_gamg_reuse keep -mat_format csr",
          "-ksp_type cg -pc_type gamg -pc_gamg_reuse keep -pc_gamg_precision full",
          "-ksp_type lsqr -pc_type jacobi", "-ksp_type preonly -pc_type lu"}) {
      for (const bool has_own_matrix : {false, true})
        expect_solver_to_follow(context, options, has_own_matrix);
    }
  });
}

TEST(ReplacedMemory, OfACallbacksOutputIsAnError) {
  on_every_device([](const Context& context) {
    Entries elsewhere{1, 1};
    const SparseMatrix<double> a = small_matrix<double>({{2, 1}, {1, 3}}).on(context);
    Solver<double> solver(a, "-ksp_type fgmres");
    solver.set_preconditioner([&](const Vector<double>& /*r*/, Vector<double>& z) {
      z.replace_memory(elsewhere.data(), Memory::host);
    });
    Vector<double> x(context, 2);
    EXPECT_THAT(refusal<InputError>([&] {
                  static_cast<void>(solver.solve(Vector<double>(context, Entries{1, 2}), x));
                }),
                ::testing::HasSubstr("replaced the memory"));
  });
}

}  // namespace
}  // namespace resolvent::testing
