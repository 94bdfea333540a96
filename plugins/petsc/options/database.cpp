#include "options/database.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <utility>

#include "support/errors.hpp"

namespace resolvent::petsc {

namespace {

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
}

bool is_option_name(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
}

}  // namespace

std::string with_prefix(PetscObject object, const std::string& name) {
  const char* prefix = get(PetscObjectGetOptionsPrefix, object);
  return std::string("-") + (prefix != nullptr ? prefix : "") + name.substr(1);
}

std::vector<GivenOption> options_of(PetscObject object) {
  char* everything = get(PetscOptionsGetAll, get(PetscObjectGetOptions, object));
  std::istringstream words(everything);
  check(PetscFree(everything));
  const std::string start = lower_case(with_prefix(object, "-"));
  std::vector<GivenOption> options;
  bool awaits_value = false;
  for (std::string word; words >> word;) {
    if (!is_option_name(word)) {
      if (std::exchange(awaits_value, false)) options.back().value = word;
      continue;
    }
    word = lower_case(word);
    awaits_value = word.starts_with(start);
    if (awaits_value) options.push_back({word.replace(0, start.size(), 1, '-'), ""});
  }
  return options;
}

std::optional<std::string> option_of(PetscObject object, const std::string& name) {
  const char* value = nullptr;
  PetscBool is_given = PETSC_FALSE;
  check(PetscOptionsFindPair(get(PetscObjectGetOptions, object), get(PetscObjectGetOptionsPrefix, object),
                             name.c_str(), &value, &is_given));
  if (is_given == PETSC_FALSE) return std::nullopt;
  return value != nullptr ? value : "";
}

}  // namespace resolvent::petsc
