#include "options/settings.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "support/errors.hpp"

namespace resolvent::petsc {

namespace {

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

}  // namespace

SolverOptions solver_options(const std::string& text) try {
  SolverOptions options = parse_options(text);
  if (options.relative_tolerance || options.absolute_tolerance != 0 || options.use_initial_guess ||
      options.error_if_not_converged || options.norm_type != SolverOptions{}.norm_type ||
      options.max_iterations != SolverOptions{}.max_iterations) {
    throw InputError(
        "the tolerances, the norm, the iteration limit, the initial guess and errors are the KSP's: give "
        "-ksp_rtol, -ksp_atol, -ksp_norm_type, -ksp_max_it, -ksp_initial_guess_nonzero and "
        "-ksp_error_if_not_converged with no resolvent_");
  }
  return options;
} catch (const InputError& error) {
  throw InputError(std::string("among the -resolvent_ options: ") + error.what());
}

bool Settings::fixes_preconditioner() const {
  SolverOptions without_method = options;
  without_method.method.reset();
  return named_preconditioner(without_method).has_value();
}

bool Settings::asks_the_same_as(const Settings& other) const {
  return text == other.text && place.device == other.place.device && place.transport == other.place.transport;
}

const std::string* Settings::petscs_value(std::string_view name) const {
  const auto found = std::ranges::find(petscs, name, &GivenOption::name);
  return found != petscs.end() ? &found->value : nullptr;
}

Settings read_settings(PetscObject object) {
  constexpr std::string_view start = "-resolvent_";
  Settings settings{.place = place_for(object)};
  std::ostringstream text;
  for (GivenOption& given : options_of(object)) {
    if (!given.name.starts_with(start)) {
      settings.petscs.push_back(std::move(given));
      continue;
    }
    const std::string name = given.name.substr(start.size());
    const auto value = option_of(object, given.name);
    if (!value || name == "device" || name == "transport") continue;
    text << " -" << name;
    if (!value->empty()) text << ' ' << std::quoted(*value);
  }
  settings.text = text.str();
  settings.options = solver_options(settings.text);
  return settings;
}

}  // namespace resolvent::petsc
