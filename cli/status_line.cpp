#include "status_line.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "interrupt.hpp"

namespace resolvent::cli {

namespace {

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

// A line that wraps could not be erased.
std::size_t usable_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

StatusLine::StatusLine() {
  if (can_redraw()) painter_ = std::jthread([this](const std::stop_token& stop) { keep_drawing(stop); });
}

void StatusLine::show(std::string text) {
  const std::lock_guard lock(mutex_);
  text_ = std::move(text);
}

void StatusLine::clear() {
  const std::lock_guard lock(mutex_);
  text_.clear();
  erase();
}

ReadProgress StatusLine::reading(const std::string& path) {
  return [this, name = std::filesystem::path(path).filename().string()](Index bytes_read, Index size) {
    show(size > 0 ? fmt::format("reading {}: {}% of {:.1f} MB", name, 100 * bytes_read / size, 1e-6 * size)
                  : fmt::format("reading {}: {:.1f} MB", name, 1e-6 * bytes_read));
  };
}

void StatusLine::erase() {
  if (std::exchange(is_drawn_, false)) std::fputs("\r\033[K", stderr);
}

void StatusLine::keep_drawing(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  for (auto pause = 500ms; !timer.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
       pause = 200ms) {
    if (text_.empty()) continue;
    const std::string line =
        fmt::format("[{} s] {}{}", (std::chrono::steady_clock::now() - start) / 1s,
                    was_interrupted() ? "stopping (Ctrl-C again quits at once); " : "", text_);
    std::fputs(fmt::format("\r{}\033[K", line.substr(0, usable_columns())).c_str(), stderr);
    is_drawn_ = true;
  }
  erase();
}

}  // namespace resolvent::cli
