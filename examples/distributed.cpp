// Poisson's equation on a square, with each rank assembling its own rows.
//   mpirun -n 4 example_distributed

#include <iostream>
#include <resolvent/mpi.hpp>
#include <resolvent/resolvent.hpp>

namespace rv = resolvent;

namespace {

rv::SparseMatrix<double> laplacian(const rv::RowLayout& rows, rv::Index width) {
  std::vector<rv::Index> offsets{0};
  std::vector<rv::Index> columns;
  std::vector<double> values;
  for (rv::Index row = rows.first_row(); row < rows.first_row() + rows.local_rows(); ++row) {
    const auto couple = [&](bool is_inside, rv::Index column, double value) {
      if (!is_inside) return;
      columns.push_back(column);
      values.push_back(value);
    };
    couple(row >= width, row - width, -1);
    couple(row % width > 0, row - 1, -1);
    couple(true, row, 4);
    couple(row % width < width - 1, row + 1, -1);
    couple(row + width < rows.rows(), row + width, -1);
    offsets.push_back(std::ssize(columns));
  }
  return rv::SparseMatrix<double>::from_csr(rows, rows, offsets, columns, values);
}

/// An error comes to all ranks, so they all leave together.
bool solve_poisson() try {
  constexpr rv::Index width = 200;
  const rv::Context context = rv::mpi::context(MPI_COMM_WORLD);
  const rv::RowLayout rows = rv::RowLayout::even(context, width * width);
  rv::Vector<double> b(rows);
  rv::Vector<double> x(rows);
  b.set(1.0 / (width * width));

  rv::Solver<double> solver(laplacian(rows, width), "-pc_type gamg");
  const rv::Report report = solver.solve(b, x);
  const double peak = x.max().value;
  if (context.rank() == 0)
    std::cout << solver.view() << to_string(report) << "\nthe peak is " << peak << '\n';
  return report.converged();
} catch (const rv::Error& error) {
  std::cerr << error.what() << '\n';
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const bool is_solved = solve_poisson();
  MPI_Finalize();
  return is_solved ? 0 : 1;
}
