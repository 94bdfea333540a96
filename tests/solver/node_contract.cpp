#include "solver/node_contract.hpp"

#include <fmt/core.h>

#include "options/types.hpp"
#include "solver/solving.hpp"

namespace resolvent::testing {
namespace {

constexpr int panel = 3;

struct NodeCase {
  std::string options;
  bool is_hermitian = false;
  std::optional<std::string> shell{};  // Its prefix.
  bool has_adjoint_identity = true;
  bool has_edge_mesh = false;
  bool has_strong_pairs = false;
  std::string refusal{};  // A part of the error, where the parent cannot give the node what it needs.
};

/// Within 0.8 of the identity, so that any node, even `mat`, preconditions it. With strong pairs it is near a
/// saddle point [I I; I 0] of the even and the odd unknowns, as `lsc` needs.
template <class T>
HostMatrix<T> contract_matrix(const NodeCase& given, double coupling) {
  const bool is_hermitian = given.is_hermitian;
  HostMatrix<T> a = with_random_values<T>(stencil(12, 9));
  a.for_each_entry([&](Index row, Index k) {
    const Index col = a.columns[k];
    const auto low = static_cast<double>(std::min(row, col));
    double size = row == col ? 1 + 0.2 * std::sin(low) : -coupling * (is_hermitian || row < col ? 1 : 0.4);
    if (given.has_strong_pairs)
      size *= (row ^ col) == 1 ? -1 / coupling : row == col && row % 2 == 0 ? 1 : 0.1;
    const double angle = row == col ? (is_hermitian ? 0 : 0.2) : 0.3 * std::cos(low) * (row < col ? 1 : -1);
    if constexpr (std::is_floating_point_v<T>) {
      a.values[k] = static_cast<T>(size);
    } else {
      a.values[k] = static_cast<T>(size * std::polar(1.0, angle));
    }
  });
  return a;
}

template <class T>
T conjugate_if(bool conjugates, T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return conjugates ? std::conj(value) : value;
  }
}

template <class T>
class NodeContract {
 public:
  NodeContract(const RowLayout& layout, const NodeCase& given)
      : layout_(layout), given_(given), host_(contract_matrix<T>(given, 0.15)) {}

  void check() {
    if (given_.shell) {
      const auto times = [](T factor) {
        return [factor](const Vector<T>& r, Vector<T>& z) {
          z.copy_from(r);
          z.scale(factor);
        };
      };
      const T factor = host_.values.front();
      solver_.set_preconditioner(*given_.shell, {times(factor), times(conjugate_if(true, factor))});
    }
    if (given_.has_edge_mesh) give_a_helix_of_edges();
    for (const Form form : {Form::plain, Form::adjoint, Form::transposed}) expect_solves(form);
    expect_a_second_solve_to_allocate_nothing();

    host_ = contract_matrix<T>(given_, 0.1);
    a_.local_block().values().copy_from(own_rows().local_block().values());
    if (layout_.context().is_distributed())
      a_.off_rank_block().values().copy_from(own_rows().off_rank_block().values());
    for (const Form form : {Form::conjugated, Form::adjoint}) expect_solves(form);
    if (given_.has_adjoint_identity) expect_adjoint_identity();
  }

 private:
  void give_a_helix_of_edges() {
    const RowLayout vertices = RowLayout::even(layout_.context(), contract_rows + 1);
    std::vector<Index> edges;
    std::vector<Index> ends;
    std::vector<T> signs;
    for (Index edge = layout_.first_row(); edge < layout_.first_row() + layout_.local_rows(); ++edge) {
      edges.insert(edges.end(), {edge, edge});
      ends.insert(ends.end(), {edge, edge + 1});
      signs.insert(signs.end(), {T{-1}, T{1}});
    }
    DenseMatrix<T> coordinates(vertices, 3);
    for (Index i = 0; i < vertices.local_rows(); ++i) {
      const auto along = static_cast<double>(vertices.first_row() + i);
      for (int axis = 0; const double place : {along, std::cos(along), std::sin(along)})
        coordinates.column(axis++).host_modify().data()[i] = scalar<T>(place);
    }
    solver_.set_discrete_gradient(SparseMatrix<T>::from_triplets(layout_, vertices, edges, ends, signs),
                                  coordinates);
  }

  SparseMatrix<T> own_rows() const {
    const auto first = host_.offsets.begin() + layout_.first_row();
    std::vector<Index> offsets(first, first + layout_.local_rows() + 1);
    for (Index& offset : offsets) offset -= *first;
    return SparseMatrix<T>::from_csr(layout_, layout_, offsets,
                                     {host_.columns.data() + *first, offsets.back()},
                                     std::span(host_.values).subspan(*first, offsets.back()));
  }

  DenseMatrix<T> columns(const std::function<std::vector<T>(int)>& whole) const {
    DenseMatrix<T> made(layout_, panel);
    for (int j = 0; j < panel; ++j) {
      std::copy_n(whole(j).begin() + layout_.first_row(), layout_.local_rows(),
                  made.column(j).host_overwrite().data());
    }
    return made;
  }

  static std::vector<T> known(int j) { return random_values<T>(contract_rows, j + 1); }

  DenseMatrix<T> right_hand_sides(Form form) const {
    const bool transposes = form == Form::transposed || form == Form::adjoint;
    return columns([&](int j) {
      const std::vector<T> x = known(j);
      std::vector<T> b(contract_rows);
      host_.for_each_entry([&](Index row, Index k) {
        const T entry = conjugate_if(form == Form::adjoint || form == Form::conjugated, host_.values[k]);
        b[transposes ? host_.columns[k] : row] += entry * x[transposes ? row : host_.columns[k]];
      });
      return b;
    });
  }

  void expect_solves(Form form) {
    SCOPED_TRACE(fmt::format("form {}", static_cast<int>(form)));
    DenseMatrix<T> x(layout_, panel);
    const std::vector<Report> reports = solver_.solve(right_hand_sides(form), x, form);
    for (int j = 0; j < panel; ++j) {
      EXPECT_EQ(reports[j].reason, StopReason::converged) << reports[j].detail;
      EXPECT_LE(reports[j].iterations, 70);
      const std::vector<T> found = x.column(j).to_host();
      const std::vector<T> right = known(j);
      double error = 0;
      for (Index i = 0; i < contract_rows; ++i)
        error = std::max<double>(error, std::abs(found[i] - right[i]));
      EXPECT_LE(error, 100 * tolerance<T>);
    }
  }

  void expect_a_second_solve_to_allocate_nothing() {
    for (const Form form : {Form::plain, Form::transposed}) {
      const DenseMatrix<T> b = right_hand_sides(form);
      DenseMatrix<T> x(layout_, panel);
      b.device_read();
      x.device_overwrite();
      const Tally tally(layout_.context());
      EXPECT_EQ(solver_.solve(b, x, form).front().setup_seconds, 0);
      EXPECT_EQ(tally.allocations(), 0);
    }
  }

  /// ⟨M⁻¹u, v⟩ = ⟨u, M⁻ᴴv⟩
  void expect_adjoint_identity() {
    const DenseMatrix<T> u = columns(known);
    const DenseMatrix<T> v = columns([](int j) { return known(j + panel); });
    DenseMatrix<T> from_u(layout_, panel);
    DenseMatrix<T> from_v(layout_, panel);
    solver_.precondition(u, from_u);
    solver_.precondition(v, from_v, Form::adjoint);
    for (int j = 0; j < panel; ++j) {
      const double size = from_u.column(j).norm() * v.column(j).norm();
      EXPECT_GT(size, 1);
      EXPECT_LE(std::abs(dot(from_u.column(j), v.column(j)) - dot(u.column(j), from_v.column(j))),
                tolerance<T> * size);
    }
  }

  RowLayout layout_;
  NodeCase given_;
  HostMatrix<T> host_;
  SparseMatrix<T> a_ = own_rows();
  Solver<T> solver_{a_, given_.options};
};

void check(const RowLayout& layout, const std::vector<NodeCase>& cases) {
  for (const NodeCase& one : cases) {
    SCOPED_TRACE(one.options);
    const auto in_type = [&]<class T>(const char* name, T /*scalar*/) {
      SCOPED_TRACE(name);
      const auto run = [&] { NodeContract<T>(layout, one).check(); };
      if (one.refusal.empty()) {
        EXPECT_NO_THROW(run());
      } else {
        expect_refusal(run, one.refusal.c_str());
      }
    };
    in_type("float", float{});
    in_type("double", double{});
    in_type("complex float", std::complex<float>{});
    in_type("complex double", std::complex<double>{});
  }
}

/// What a type needs beyond its name, with @ for its prefix. An iteration of a fixed length is linear.
std::string settings_of(Preconditioner kind) {
  static const std::map<Preconditioner, std::string> settings{
      {Preconditioner::pbjacobi, " @mat_block_size 1"},
      {Preconditioner::gamg, " @pc_gamg_coarse_eq_limit 12"},
      {Preconditioner::cpr, " @mat_block_size 3 @cpr_smoother_pc_factor_precision full"},
      {Preconditioner::lsc,
       " @pc_fieldsplit_block_size 2 @pc_fieldsplit_type schur @fieldsplit_1_pc_type lsc"},
      {Preconditioner::fieldsplit, " @pc_fieldsplit_block_size 3"},
      {Preconditioner::ksp,
       " @ksp_ksp_type richardson @ksp_ksp_max_it 2 @ksp_ksp_rtol 0 @ksp_pc_type jacobi"},
      {Preconditioner::composite, " @pc_composite_type multiplicative @pc_composite_pcs jacobi,sor"}};
  return settings.contains(kind) ? settings.at(kind) : "";
}

bool needs_cells(Preconditioner kind) {
  return kind == Preconditioner::fieldsplit || kind == Preconditioner::lsc || kind == Preconditioner::cpr;
}

/// QR is for dense matrices, and the edges of a mesh belong to the whole matrix alone.
std::string refusal_of(Preconditioner kind, const std::string& prefix, const RowLayout& layout) {
  if (kind == Preconditioner::qr) return "pc_type qr";
  const bool is_a_part = prefix == "mg_coarse_" || prefix == "fieldsplit_0_" ||
                         (prefix == "sub_" && layout.context().is_distributed());
  return kind == Preconditioner::ams && is_a_part ? "needs the discrete gradient" : "";
}

}  // namespace

void expect_contract_of_preconditioners(const RowLayout& layout) {
  // The options of a parent, with {} for its child's name, and that child's prefix.
  const std::vector<std::pair<std::string, std::string>> parents{
      {"-pc_type {}", ""},
      {"-pc_type bjacobi -sub_pc_type {}", "sub_"},
      {"-pc_type asm -pc_asm_type restrict -sub_pc_type {}", "sub_"},
      {"-pc_type ksp -ksp_ksp_type richardson -ksp_ksp_richardson_scale 0.25 -ksp_ksp_max_it 2 -ksp_ksp_rtol "
       "0 -ksp_pc_type {}",
       "ksp_"},
      {"-pc_type composite -pc_composite_pcs jacobi,{}", "sub_1_"},
      {"-pc_type composite -pc_composite_type symmetric_multiplicative -pc_composite_pcs {},ilu", "sub_0_"},
      {"-pc_type gamg -mg_coarse_pc_type {}", "mg_coarse_"},
      {"-pc_type fieldsplit -pc_fieldsplit_block_size 4 -pc_fieldsplit_0_fields 0,1 -pc_fieldsplit_1_fields "
       "2,3 -fieldsplit_0_pc_type {}",
       "fieldsplit_0_"},
      {"-pc_type cpr -mat_block_size 3 -cpr_pressure_pc_type jacobi -cpr_smoother_pc_type {}",
       "cpr_smoother_"}};
  std::vector<NodeCase> cases;
  for (int place = 0; const detail::PreconditionerType* type : detail::preconditioner_types()) {
    const auto kind = static_cast<Preconditioner>(place++);
    for (const auto& [parent, prefix] : parents) {
      // The commutator stands for a Schur complement, so it comes inside a split.
      std::string options =
          fmt::format(fmt::runtime(parent), kind == Preconditioner::lsc ? "fieldsplit" : type->name);
      for (const char letter : settings_of(kind))
        options += letter == '@' ? "-" + prefix : std::string(1, letter);
      // A coarse level holds no whole cells, so the nodes that need those get the finest.
      if (prefix == "mg_coarse_")
        options += needs_cells(kind) ? " -pc_gamg_coarse_eq_limit 200" : " -pc_gamg_coarse_eq_limit 60";
      cases.push_back({.options = options,
                       .is_hermitian = kind == Preconditioner::cholesky || kind == Preconditioner::ldlt,
                       .shell = kind == Preconditioner::shell ? std::optional(prefix) : std::nullopt,
                       .has_edge_mesh = kind == Preconditioner::ams,
                       .has_strong_pairs = kind == Preconditioner::lsc,
                       .refusal = refusal_of(kind, prefix, layout)});
    }
  }
  cases.push_back({"-pc_type jacobi -pc_jacobi_coarse_space constant"});
  cases.push_back({"-pc_type pbjacobi -mat_block_size 3"});
  cases.push_back({"-pc_type bilu -mat_block_size 3 -pc_factor_precision full"});

  cases.push_back({"-pc_type cpr -mat_block_size 3 -cpr_pressure_pc_type lu -cpr_smoother_pc_type pbjacobi"});
  cases.push_back({"-pc_type bjacobi -sub_pc_type cpr -mat_block_size 3 -sub_cpr_smoother_pc_type sor"});
  cases.push_back({.options = "-pc_type ams", .is_hermitian = true, .has_edge_mesh = true});
  cases.push_back({.options = "-pc_type ams -pc_ams_smoothing_steps 2", .has_edge_mesh = true});
  cases.push_back({.options = "-pc_type composite -pc_composite_pcs jacobi,ams -sub_1_ams_pc_type jacobi",
                   .has_edge_mesh = true});
  cases.push_back({"-pc_type gamg -pc_gamg_coarse_eq_limit 12", true});
  cases.push_back({"-pc_type ilu -pc_factor_mat_ordering_type multicolor -pc_factor_precision full"});
  cases.push_back({"-pc_type asm -pc_asm_overlap 2 -pc_asm_type basic"});
  cases.push_back({"-ksp_type lsqr -pc_type icc"});
  cases.push_back({""});
  check(layout, cases);
}

void expect_contract_of_inner_methods(const RowLayout& layout) {
  std::vector<NodeCase> cases;
  for (const detail::MethodType* type : detail::method_types()) {
    const bool is_hermitian = type->demands.hermitian && !type->demands.normal_equations;
    const std::string inner = fmt::format("-pc_type ksp -ksp_ksp_type {} -ksp_pc_type {}", type->name,
                                          type->demands.normal_equations ? "none" : "sor");
    const std::string restart = type->keeps_basis ? " -ksp_ksp_gmres_restart 2" : "";
    if (!type->iterates) {
      cases.push_back({inner});
      continue;
    }
    cases.push_back({inner + restart + " -ksp_ksp_rtol 1e-10", is_hermitian});
    cases.push_back({inner + restart + " -ksp_ksp_max_it 3", is_hermitian, {}, false});
    if (type->has_sides) cases.push_back({inner + restart + " -ksp_ksp_pc_side left -ksp_ksp_rtol 1e-10"});
  }
  cases.push_back(
      {"-pc_type bjacobi -sub_pc_type ksp -sub_ksp_ksp_type cg -sub_ksp_pc_type gamg -sub_ksp_ksp_rtol 1e-10",
       true});
  cases.push_back(
      {"-pc_type gamg -pc_gamg_coarse_eq_limit 60 -mg_coarse_ksp_type gmres -mg_coarse_pc_type jacobi "
       "-mg_coarse_ksp_rtol 1e-10"});
  cases.push_back(
      {"-pc_type ksp -ksp_ksp_max_it 2 -ksp_pc_type ksp -ksp_ksp_ksp_max_it 2 -ksp_ksp_mat_format csr",
       false,
       {},
       false});
  check(layout, cases);
}

}  // namespace resolvent::testing
