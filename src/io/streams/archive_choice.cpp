#include "io/streams/archive_choice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "io/streams/text.hpp"

namespace resolvent::detail {

namespace {

using MemberList = std::vector<ArchiveMember>;

MemberList members_where(MemberList members, const auto& holds) {
  std::erase_if(members,
                [&](const ArchiveMember& member) { return !holds(std::filesystem::path(member.name)); });
  return members;
}

std::string names_of(const MemberList& members) {
  std::vector<std::string> names;
  for (const ArchiveMember& member : members) names.push_back(printable(member.name));
  return short_list(names);
}

}  // namespace

std::vector<ArchiveMember> choose_members(const InputStream& input, const std::vector<ArchiveMember>& members,
                                          const std::string& wanted, std::vector<std::string>& warnings) {
  using Path = std::filesystem::path;
  const auto marks_office_file = [](const Path& name) {
    return name == "[Content_Types].xml" || name == "mimetype";
  };
  if (!members_where(members, marks_office_file).empty()) {
    input.fail("this is a spreadsheet's or an office program's own format; save the sheet as CSV");
  }
  const auto refuse = [&](std::string_view fault) {
    input.fail(fmt::format("{} of the archive's files {}; name one, as in {}:{}", fault, names_of(members),
                           input.path(), printable(members.front().name)));
  };
  if (!wanted.empty()) {
    MemberList named =
        members_where(members, [&](const Path& name) { return name == wanted || name.filename() == wanted; });
    if (named.size() != 1) refuse(wanted + " is not exactly one");
    return named;
  }
  if (members.size() == 1) return members;

  MemberList chosen =
      members_where(members, [](const Path& name) { return name.stem() == name.parent_path().filename(); });
  if (chosen.empty())
    chosen = members_where(members, [](const Path& name) { return !name.stem().native().ends_with("_b"); });
  if (chosen.size() != 1) refuse("the matrix could be any");
  const Path matrix = chosen.front().name;
  const MemberList rhs = members_where(members, [&](const Path& name) {
    return name.parent_path() == matrix.parent_path() && name.stem() == matrix.stem().native() + "_b";
  });
  if (rhs.size() > 1) refuse("the right-hand side could be several");
  if (!rhs.empty()) chosen.push_back(rhs.front());
  const MemberList unread =
      members_where(members, [&](const Path& name) { return name != matrix && name != chosen.back().name; });
  if (!unread.empty()) warnings.push_back(fmt::format("{}: passed over: {}", input.path(), names_of(unread)));
  return chosen;
}

}  // namespace resolvent::detail
