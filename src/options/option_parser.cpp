// Options, from words: those of a string, a program's arguments, a file, or the environment.

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <limits>
#include <numeric>
#include <sstream>

#include "options/option_table.hpp"
#include "options/petsc_only.hpp"
#include "options/validation.hpp"
#include "resolvent/error.hpp"

namespace resolvent {

namespace {

using Words = std::vector<std::string>;

/// Levenshtein's distance, a row of its table at a time.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

bool is_option(std::string_view word) {
  return word.size() > 2 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
}

/// Double quotes keep a file name with spaces in one word.
Words words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  Words words;
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  if (std::ranges::count(text, '"') % 2 != 0) throw InputError("a quotation mark is not closed");
  return words;
}

/// An option, and the prefixes that lead to its node.
struct Located {
  Words path;
  const detail::Option* option = nullptr;
  detail::Scope scope = detail::Scope::node;
  std::size_t distance = std::numeric_limits<std::size_t>::max();  ///< From what was written.

  std::string name() const {
    return std::accumulate(path.begin(), path.end(), std::string("-")).append(option->name.substr(1));
  }
};

bool is_declared_prefix(std::string_view prefix) {
  return std::ranges::any_of(detail::option_table(), [&](const detail::OptionGroup& group) {
    return std::ranges::any_of(group.prefixes, [&](const auto& one) { return matches_prefix(one, prefix); });
  });
}

/// The nearest option over all the ways to split prefixes off the name, which has no dash. The shortest path
/// wins a tie: -ksp_pc_side is not the -pc_side of -ksp_.
Located nearest_option(std::string_view name) {
  for (const detail::OptionGroup& group : detail::option_table()) {
    for (const detail::Option& option : group.options) {
      if (option.name.substr(1) == name) return {{}, &option, group.scope, 0};
    }
  }
  Located best;
  for (const detail::OptionGroup& group : detail::option_table()) {
    for (const detail::Option& option : group.options) {
      const std::size_t distance = edit_distance(name, option.name.substr(1));
      if (distance < best.distance) best = {{}, &option, group.scope, distance};
    }
  }
  for (std::size_t end = 1; end < name.size() && best.distance > 0; ++end) {
    if (name[end - 1] != '_' || !is_declared_prefix(name.substr(0, end))) continue;
    Located inner = nearest_option(name.substr(end));
    inner.path.emplace(inner.path.begin(), name.substr(0, end));
    if (inner.distance < best.distance && inner.scope != detail::Scope::program) best = std::move(inner);
  }
  return best;
}

/// The end of the name that is one of PETSc's options, after any of our prefixes. Empty if there is none.
std::string petscs_part(std::string_view name) {
  if (std::string whole = fmt::format("-{}", name); detail::is_petsc_option(whole)) return whole;
  for (std::size_t end = 1; end < name.size(); ++end) {
    if (!is_declared_prefix(name.substr(0, end))) continue;
    if (std::string part = petscs_part(name.substr(end)); !part.empty()) return part;
  }
  return {};
}

Located locate(std::string_view word) {
  Located nearest = nearest_option(word.substr(1));
  if (nearest.distance == 0) return nearest;
  if (const std::string petscs = petscs_part(word.substr(1)); !petscs.empty() && nearest.distance > 1) {
    const std::string_view substitute = detail::substitute_for(petscs);
    throw InputError(fmt::format("PETSc's option {} is unsupported here; {}{}", word,
                                 substitute.empty() ? "leave it out" : "take ", substitute));
  }
  throw InputError(fmt::format("unknown option {}: the nearest is {}", word, nearest.name()));
}

/// Sets the option in the node at the end of the path, which it makes if need be.
void set_option(SolverOptions& options, std::span<const std::string> path, const detail::Option& option,
                const detail::Given& given) {
  if (!path.empty()) {
    auto& slot = path.front() == "sub_" ? options.sub : options.nested[path.front()];
    SolverOptions child = slot ? *slot : SolverOptions{};
    set_option(child, path.subspan(1), option, given);
    slot = std::make_shared<SolverOptions>(std::move(child));
  } else if (option.set != nullptr) {
    option.set(options, given);
  } else {
    options.others[std::string(option.name)] = option.values.empty() && !given.truth() ? "" : given.value;
  }
}

/// Gathers options from several sources. Of two that set the same thing, the later wins.
class OptionParser {
 public:
  /// Returns the words that are neither options nor their values.
  Words take(const Words& words) {
    Words others;
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (!is_option(*word)) {
        others.push_back(*word);
        continue;
      }
      const Located found = locate(*word);
      const detail::Option& option = *found.option;
      const bool has_next = std::next(word) != words.end() && !is_option(*std::next(word));
      const detail::Given given{*word, has_next ? std::string_view(*std::next(word)) : "", option.values};
      if (!option.values.empty() && !has_next)
        throw InputError(fmt::format("the option {} needs a value: {}", *word, option.values));
      if (option.values.empty()) refuse_viewer(given);
      if (!option.values.empty() || given.truth()) ++word;
      apply(found, given);
    }
    return others;
  }

  /// Text that holds nothing but options. An error names its `source`, if there is one.
  void read(std::string_view text, const std::string& source = "") try {
    const Words others = take(words_of(text));
    if (!others.empty())
      throw InputError(fmt::format("'{}' is not an option: those look like -ksp_type cg", others.front()));
  } catch (const InputError& error) {
    if (source.empty()) throw;
    throw InputError(fmt::format("{}: {}", source, error.what()));
  }

  bool wants_log() const { return wants_log_; }

  SolverOptions finish() const {
    detail::validate(options_, mentioned_);
    return options_;
  }

 private:
  /// In PETSc, a flag that prints may be followed by where to, as in `-ksp_view ascii:view.txt`.
  static void refuse_viewer(const detail::Given& flag) {
    for (const std::string_view viewer : {":", "ascii:", "binary:", "draw:"}) {
      if (flag.value.starts_with(viewer)) {
        throw InputError(
            fmt::format("PETSc's viewers, as in {} {}, are unsupported here; redirect the output", flag.name,
                        flag.value));
      }
    }
  }

  void apply(const Located& found, const detail::Given& given) {
    if (found.scope != detail::Scope::program) {
      set_option(options_, found.path, *found.option, given);
      if (!found.option->values.empty()) mentioned_.emplace(given.name);
    } else if (found.option->name == "-log_view") {
      wants_log_ = given.truth().value_or(true);
    } else {
      read_file(std::string(given.value));
    }
  }

  void read_file(const std::string& path) {
    if (std::ranges::count(open_files_, path) > 0) throw InputError(path + " includes itself");
    std::ifstream file(path);
    open_files_.push_back(path);
    Index number = 0;
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);  // A byte order mark.
      read(std::string_view(line).substr(0, line.find('#')), fmt::format("{}: line {}", path, ++number));
    }
    if (!file.eof())
      throw FileError(fmt::format("{}: cannot read: {}", path, std::generic_category().message(errno)));
    open_files_.pop_back();
  }

  SolverOptions options_;
  std::set<std::string> mentioned_;
  bool wants_log_ = false;
  Words open_files_;
};

}  // namespace

SolverOptions take_options(std::vector<std::string>& arguments) {
  constexpr const char* variable = "RESOLVENT_OPTIONS";
  OptionParser parser;
  if (const char* text = std::getenv(variable)) parser.read(text, variable);
  Words others = parser.take(arguments);
  if (parser.wants_log()) others.emplace_back("-log_view");
  SolverOptions options = parser.finish();
  arguments = std::move(others);
  return options;
}

SolverOptions parse_options(std::string_view text) {
  OptionParser parser;
  parser.read(text);
  if (parser.wants_log()) throw InputError("-log_view is for programs; in code, call Context::start_log()");
  return parser.finish();
}

}  // namespace resolvent
