#pragma once

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "resolvent/file_info.hpp"

namespace resolvent::cli {

/// A line on standard error that says what the program is doing, and for how long it has run. It appears only
/// on a terminal, and only after half a second. Under a launcher the first rank draws it. Any thread may use
/// it.
class StatusLine {
 public:
  StatusLine();

  void show(std::string text);
  /// Call it before printing anything else.
  void clear();

  /// Shows how far the reading of a file has come. It refers to this object.
  ReadProgress reading(const std::string& path);

 private:
  void keep_drawing(const std::stop_token& stop);
  void erase();

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> terminal_;
  std::mutex mutex_;
  std::string text_;
  bool is_drawn_ = false;
  std::jthread painter_;
};

}  // namespace resolvent::cli
