// Options, from words: those of a string, a program's arguments, a file, or the environment.

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iterator>
#include <numeric>
#include <sstream>

#include "resolvent/error.hpp"
#include "solver/option_table.hpp"
#include "solver/options.hpp"
#include "solver/petsc_only.hpp"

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

/// Gathers options from several sources. Of two that set the same thing, the later wins.
class OptionParser {
 public:
  OptionParser() {
    for (const detail::OptionGroup& group : detail::option_table())
      table_.insert(table_.end(), group.options.begin(), group.options.end());
  }

  /// Returns the words that are neither options nor their values.
  Words take(const Words& words) {
    Words others;
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (!is_option(*word)) {
        others.push_back(*word);
        continue;
      }
      const bool is_for_subdomains = word->starts_with("-sub_");
      const detail::Option& option = find(is_for_subdomains ? fmt::format("-{}", word->substr(5)) : *word);
      if (is_for_subdomains && option.set == nullptr)
        throw InputError(fmt::format("there is no option {}", *word));
      const bool has_next = std::next(word) != words.end() && !is_option(*std::next(word));
      const detail::Given given{option.name, has_next ? std::string_view(*std::next(word)) : ""};
      if (!option.values.empty() && !has_next)
        throw InputError(fmt::format("the option {} needs a value: {}", option.name, option.values));
      if (option.values.empty()) refuse_viewer(given);
      if (!option.values.empty() || given.truth()) ++word;
      is_for_subdomains ? option.set(sub_options(), given) : apply(option, given);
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
    detail::validate(options_);
    return options_;
  }

 private:
  const detail::Option& find(std::string_view name) const {
    const auto nearest = std::ranges::min_element(
        table_, {}, [&](const detail::Option& option) { return edit_distance(name, option.name); });
    if (nearest->name == name) return *nearest;
    if (detail::is_petsc_option(name) && edit_distance(name, nearest->name) > 1) {
      const std::string_view substitute = detail::substitute_for(name);
      throw InputError(fmt::format("PETSc's option {} is unsupported here; {}{}", name,
                                   substitute.empty() ? "leave it out" : "take ", substitute));
    }
    throw InputError(fmt::format("unknown option {}: the nearest is {}", name, nearest->name));
  }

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

  SolverOptions& sub_options() {
    if (!sub_) options_.sub = sub_ = std::make_shared<SolverOptions>();
    return *sub_;
  }

  void apply(const detail::Option& option, const detail::Given& given) {
    if (option.set != nullptr) {
      option.set(options_, given);
    } else if (option.name == "-log_view") {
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

  std::vector<detail::Option> table_;
  SolverOptions options_;
  std::shared_ptr<SolverOptions> sub_;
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
