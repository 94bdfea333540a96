#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace resolvent::cli {

using Json = nlohmann::ordered_json;

/// Always valid JSON: NaN and infinity become null, and a file name's bytes that are not UTF-8 become U+FFFD.
inline void print_json(const Json& object) {
  fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace resolvent::cli
