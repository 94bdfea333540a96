#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "options/option_table.hpp"

namespace resolvent::testing {
namespace {

std::string table_cell(std::string_view text) {
  std::string cell;
  for (const char letter : text) cell += letter == '|' ? "\\|" : std::string(1, letter);
  return cell;
}

// With RESOLVENT_UPDATE_DOCS set, it rewrites the page's tables.
TEST(Options, PageIsCurrent) {
  const std::string marker = "<!-- The rest is generated: RESOLVENT_UPDATE_DOCS=1 tools/test -R cli -->\n";
  std::ostringstream page;
  page << std::ifstream(RESOLVENT_OPTIONS_PAGE).rdbuf();
  std::string expected = page.str().substr(0, page.str().find(marker)) + marker;
  for (const detail::OptionGroup& group : detail::option_table()) {
    expected += fmt::format("\n## {}\n\n| Option | Meaning (default) |\n| --- | --- |\n", group.title);
    for (const detail::Option& option : group.options) {
      expected += fmt::format("| `{}{}{}` | {} |\n", option.name, option.values.empty() ? "" : " ",
                              table_cell(option.values), table_cell(option.meaning));
    }
    for (const detail::Option& prefix : group.prefixes)
      expected += fmt::format("| `{}…` | {} |\n", prefix.name, table_cell(prefix.meaning));
  }
  if (std::getenv("RESOLVENT_UPDATE_DOCS") != nullptr) {
    EXPECT_TRUE(std::ofstream(RESOLVENT_OPTIONS_PAGE) << expected);
  } else {
    EXPECT_EQ(page.str(), expected) << "Run: RESOLVENT_UPDATE_DOCS=1 tools/test -R cli";
  }
}

}  // namespace
}  // namespace resolvent::testing
