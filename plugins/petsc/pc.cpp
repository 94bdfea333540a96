// -pc_type resolvent. It is a shell under another name, which PETSc's public API can fill in.

#include <limits>

#include "device.hpp"
#include "system.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

class ResolventPc {
 public:
  explicit ResolventPc(PC pc) : pc_(pc) {}

  /// PETSc sets up whenever the matrix has changed, unless the preconditioner is to lag. The work waits for
  /// the first use, since under -ksp_type resolvent there is none.
  void set_up() {
    solver_ = nullptr;
    failure_.clear();
    check(PCSetFailedReason(pc_, PC_NOERROR));
  }

  void apply(Vec r, Vec z) try {
    if (solver_ == nullptr) solver_ = &follow_operators(r);
    reading(system_->matrix().row_layout(), r, [&](const Vector<Number>& input) {
      modifying(system_->matrix().column_layout(), z,
                [&](Vector<Number>& output) { precondition(input, output); });
    });
  } catch (...) {
    solver_ = nullptr;
    system_.reset();  // It may have seen a change that it then failed to follow.
    throw;
  }

  void view(PetscViewer viewer) const {
    std::string text = system_ ? system_->view() : "not applied on its own\n";
    if (const auto method = text.find("method:"); method != std::string::npos)
      text.erase(method, text.find("preconditioner:") - method);  // It is PETSc's.
    if (!failure_.empty()) text += "failed: " + failure_;
    print_lines(viewer, text);
  }

 private:
  Solver<Number>& follow_operators(Vec r) {
    Mat matrix = nullptr;
    Mat source = nullptr;
    check(PCGetOperators(pc_, &matrix, &source));
    const Settings settings = read_settings(as_object(pc_));
    if (settings.text.find(" -ksp_") != std::string::npos &&
        option_of(as_object(pc_), "-ksp_type") != type_name)
      throw InputError("the -resolvent_ksp_ options would have no effect without -ksp_type resolvent");
    if (!system_ || settings.text != options_text_)
      system_.emplace(open_context(settings.place, source, r), settings.options, Storage::copied);
    options_text_ = settings.text;
    system_->follow_matrix(source, true);
    return system_->solver_for({.matrix = source,
                                .near_null_space = near_null_space(matrix, source),
                                .max_iterations = settings.options.max_iterations});
  }

  /// As with PETSc's own factors, a lost pivot is no error: the KSP meets the infinity, and asks for the
  /// reason.
  void precondition(const Vector<Number>& r, Vector<Number>& z) try {
    solver_->precondition(r, z);
  } catch (const FactorisationError& error) {
    failure_ = error.what();
    check(PCSetFailedReason(pc_, PC_FACTOR_NUMERIC_ZEROPIVOT));
    z.set(std::numeric_limits<PetscReal>::infinity());
  }

  PC pc_;
  std::optional<System> system_;
  std::string options_text_;
  Solver<Number>* solver_ = nullptr;  // Null until the system has followed the latest set-up.
  std::string failure_;
};

// PCShellGetContext() answers only under the name "shell", so the object is composed with the PC.
constexpr const char* composed_name = "ResolventPc";

ResolventPc& object_of(PC pc) {
  PetscObject container = nullptr;
  void* object = nullptr;
  check(PetscObjectQuery(as_object(pc), composed_name, &container));
  check(PetscContainerGetPointer(reinterpret_cast<PetscContainer>(container), &object));
  return *static_cast<ResolventPc*>(object);
}

PetscErrorCode PCSetUp_Resolvent(PC pc) {
  return for_petsc([&] { object_of(pc).set_up(); });
}

PetscErrorCode PCApply_Resolvent(PC pc, Vec r, Vec z) {
  return for_petsc([&] { object_of(pc).apply(r, z); });
}

PetscErrorCode PCView_Resolvent(PC pc, PetscViewer viewer) {
  return for_petsc([&] { object_of(pc).view(viewer); });
}

PetscErrorCode PCDestroy_Resolvent(PC pc) {
  return for_petsc([&] {
    delete &object_of(pc);
    check(PetscObjectCompose(as_object(pc), composed_name, nullptr));
  });
}

}  // namespace

PetscErrorCode PCCreate_Resolvent(PC pc) {
  return for_petsc([&] {
    check(PCSetType(pc, PCSHELL));
    PetscContainer container = get(PetscContainerCreate, PETSC_COMM_SELF);
    check(PetscObjectCompose(as_object(pc), composed_name, as_object(container)));
    check(PetscContainerSetPointer(container, new ResolventPc(pc)));
    check(PetscContainerDestroy(&container));
    check(PCShellSetDestroy(pc, PCDestroy_Resolvent));
    check(PCShellSetName(pc, "Resolvent's preconditioner"));
    check(PCShellSetSetUp(pc, PCSetUp_Resolvent));
    check(PCShellSetApply(pc, PCApply_Resolvent));
    check(PCShellSetView(pc, PCView_Resolvent));
    check(PetscObjectChangeTypeName(as_object(pc), type_name));
  });
}

}  // namespace resolvent::petsc
