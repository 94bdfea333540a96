#include "settings.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace resolvent::petsc {

namespace {

/// PETSc's names ignore case.
std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

std::string with_prefix(PetscObject object, const std::string& name) {
  const char* prefix = get(PetscObjectGetOptionsPrefix, object);
  return lower_case(std::string("-") + (prefix != nullptr ? prefix : "") + name.substr(1));
}

/// What follows -resolvent_ in each word of the database that starts so.
std::vector<std::string> our_names(PetscObject object) {
  char* everything = get(PetscOptionsGetAll, get(PetscObjectGetOptions, object));
  std::istringstream words(lower_case(everything));
  check(PetscFree(everything));
  const std::string start = with_prefix(object, "-resolvent_");
  std::vector<std::string> names;
  for (std::string word; words >> word;) {
    if (word.starts_with(start)) names.push_back(word.substr(start.size()));
  }
  return names;
}

/// Empty for `auto`.
template <class Enum>
std::optional<Enum> choice_of(PetscObject object, const std::string& name,
                              std::initializer_list<Enum> choices) {
  const std::string value = option_of(object, name).value_or("auto");
  if (value == "auto") return std::nullopt;
  std::string names = "auto";
  for (const Enum choice : choices) {
    if (value == to_string(choice)) return choice;
    names.append(", ").append(to_string(choice));
  }
  throw InputError(name + " must be one of " + names + ", not '" + value + "'");
}

mpi::Options place_for(PetscObject object) {
  using enum mpi::Transport;
  return {choice_of(object, "-resolvent_device", {Device::cpu, Device::gpu, Device::simulated}),
          choice_of(object, "-resolvent_transport", {staged, gpu_aware, nccl, nvshmem}).value_or(automatic)};
}

SolverOptions solver_options(const std::string& text) try {
  SolverOptions options = parse_options(text);
  if (options.relative_tolerance || options.absolute_tolerance != 0 || options.use_initial_guess ||
      options.error_if_not_converged || options.norm_type != SolverOptions{}.norm_type ||
      options.max_iterations != SolverOptions{}.max_iterations) {
    throw InputError(
        "the tolerances, the norm, the iteration limit, the initial guess and errors are the KSP's: give "
        "-ksp_rtol, "
        "-ksp_atol, -ksp_norm_type, -ksp_max_it, -ksp_initial_guess_nonzero and -ksp_error_if_not_converged "
        "with no resolvent_");
  }
  return options;
} catch (const InputError& error) {
  throw InputError(std::string("among the -resolvent_ options: ") + error.what());
}

}  // namespace

bool Settings::fixes_preconditioner() const {
  SolverOptions without_method = options;
  without_method.method.reset();
  return named_preconditioner(without_method).has_value();
}

std::optional<std::string> option_of(PetscObject object, const std::string& name) {
  const char* value = nullptr;
  PetscBool is_given = PETSC_FALSE;
  check(PetscOptionsFindPair(get(PetscObjectGetOptions, object), get(PetscObjectGetOptionsPrefix, object),
                             name.c_str(), &value, &is_given));
  if (is_given == PETSC_FALSE) return std::nullopt;
  return value != nullptr ? value : "";
}

void rename_option(PetscObject object, const std::string& from, const std::string& to) {
  const auto value = option_of(object, from);
  if (!value) return;
  PetscOptions database = get(PetscObjectGetOptions, object);
  check(PetscOptionsClearValue(database, with_prefix(object, from).c_str()));
  check(PetscOptionsSetValue(database, with_prefix(object, to).c_str(), value->c_str()));
}

Settings read_settings(PetscObject object) {
  std::ostringstream for_solver;
  std::ostringstream for_place;
  for (const std::string& name : our_names(object)) {
    const auto value = option_of(object, "-resolvent_" + name);
    if (!value) continue;
    std::ostream& text = name == "device" || name == "transport" ? for_place : for_solver;
    text << " -" << name;
    if (!value->empty()) text << ' ' << std::quoted(*value);
  }
  return {place_for(object), solver_options(for_solver.str()), for_solver.str() + for_place.str()};
}

}  // namespace resolvent::petsc
