#include "output/status_line.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "interrupt.hpp"
#include "ranks/launcher.hpp"

namespace resolvent::cli {

namespace {

// A launcher gives its ranks pipes, so the terminal is the launcher's own standard error.
int open_standard_error() {
  if (!launch() || isatty(STDERR_FILENO) != 0) return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  const std::string path = fmt::format("/proc/{}/fd/{}", getppid(), STDERR_FILENO);
  std::error_code ignored;
  return std::filesystem::is_character_file(path, ignored)
             ? open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC)
             : -1;
}

// Null if there is none that can redraw a line.
std::FILE* open_terminal() {
  const char* kind = std::getenv("TERM");
  if (!is_first_rank() || (kind != nullptr && std::string_view(kind) == "dumb")) return nullptr;
  const int descriptor = open_standard_error();
  std::FILE* terminal = isatty(descriptor) != 0 ? fdopen(descriptor, "w") : nullptr;
  if (terminal != nullptr) std::setvbuf(terminal, nullptr, _IONBF, 0);
  if (terminal == nullptr && descriptor >= 0) close(descriptor);
  return terminal;
}

// A line that wraps could not be erased.
std::size_t usable_columns(std::FILE* terminal) {
  winsize size{};
  return ioctl(fileno(terminal), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

}  // namespace

StatusLine::StatusLine() : terminal_(open_terminal(), std::fclose) {
  if (terminal_) painter_ = std::jthread([this](const std::stop_token& stop) { keep_drawing(stop); });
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
  if (std::exchange(is_drawn_, false)) std::fputs("\r\033[K", terminal_.get());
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
    std::fputs(fmt::format("\r{}\033[K", line.substr(0, usable_columns(terminal_.get()))).c_str(),
               terminal_.get());
    is_drawn_ = true;
  }
  erase();
}

}  // namespace resolvent::cli
