// −∇·(k ∇u) = f on the unit square, with u = 0 on its boundary, for two conductivities.
//
// The host lists the mesh's triplets once. Their values are computed and added up on the device, so a new k
// moves no data. A kernel of your own could fill them as well, through values.device_overwrite().

#include <iostream>
#include <resolvent/resolvent.hpp>

namespace rv = resolvent;

namespace {

/// Each edge between unknowns i and j adds k [1 −1; −1 1]. One that ends on the boundary adds k to (i, i).
struct Mesh {
  std::vector<rv::Index> rows, cols, edge_of_triplet;
  std::vector<double> signs;
  rv::Index edges = 0;

  explicit Mesh(rv::Index n) {
    const auto unknown = [n](rv::Index x, rv::Index y) {
      return x >= 0 && x < n && y >= 0 && y < n ? x + n * y : -1;
    };
    for (rv::Index line = 0; line < n; ++line) {
      for (rv::Index place = 0; place <= n; ++place) {
        add_edge(unknown(place - 1, line), unknown(place, line));
        add_edge(unknown(line, place - 1), unknown(line, place));
      }
    }
  }

  void add_edge(rv::Index first, rv::Index second) {
    for (const rv::Index i : {first, second}) {
      for (const rv::Index j : {first, second}) {
        if (i < 0 || j < 0) continue;
        rows.push_back(i);
        cols.push_back(j);
        edge_of_triplet.push_back(edges);
        signs.push_back(i == j ? 1 : -1);
      }
    }
    ++edges;
  }
};

}  // namespace

int main() {
  constexpr rv::Index n = 99;
  const auto context = rv::Context::best();
  const Mesh mesh(n);
  const rv::TripletPattern pattern(context, n * n, n * n, mesh.rows, mesh.cols);
  const rv::IndexList edge_of_triplet(context, mesh.edge_of_triplet);
  const rv::Vector<double> signs(context, mesh.signs);

  rv::Vector<double> k(context, mesh.edges);
  rv::Vector<double> values(context, signs.size());
  auto A = pattern.assemble(values);
  rv::Solver<double> solver(A, "-pc_type icc");

  rv::Vector<double> b(context, n * n);
  rv::Vector<double> u(context, n * n);
  b.set(1.0 / ((n + 1) * (n + 1)));  // h²f, for f = 1

  const auto peak_for_k = [&] {
    values.gather(k, edge_of_triplet);
    values.pointwise_multiply(values, signs);
    pattern.update(A, values);
    const rv::Report report = solver.solve(b, u);  // It follows A's new values.
    std::cout << to_string(report.reason) << " after " << report.iterations
              << " iterations: max u = " << u.max().value << '\n';
    return report.converged() ? u.max().value : 0;
  };

  k.set(1);
  const double uniform = peak_for_k();  // The exact solution has 0.073671.
  k.set_random(1);
  k.shift(1);
  const double random = peak_for_k();  // With k between 1 and 2.
  return std::abs(uniform - 0.073671) < 1e-5 && random > uniform / 2 && random < uniform ? 0 : 1;
}
