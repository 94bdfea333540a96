#include "output/svg.hpp"

#include "interrupt.hpp"
#include "io/streams/output_file.hpp"
#include "output/json.hpp"
#include "resolvent/error.hpp"
#include "same_file.hpp"

namespace resolvent::cli {

namespace {

// What XML cannot hold becomes U+FFFD: bytes that are not UTF-8, control characters, U+FFFE and U+FFFF.
std::string xml_text(std::string_view bytes) {
  const std::string text = Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::string escaped;
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&') {
      escaped += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
    } else if (static_cast<unsigned char>(c) < ' ') {
      escaped += "\uFFFD";
    } else {
      escaped += escaped.ends_with("\xEF\xBF") && (c == '\xBE' || c == '\xBF') ? '\xBD' : c;
    }
  }
  return escaped;
}

}  // namespace

Svg::Svg(double width, double height, std::string_view title, std::string_view subtitle) {
  add(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                  R"(font-family="sans-serif" font-size="12" fill="#333">)",
                  width, height));
  add(fmt::format("<title>{}</title>", xml_text(title)));
  add(R"(<rect width="100%" height="100%" fill="white"/>)");
  label(16, 26, title, R"(font-size="16" font-weight="bold")");
  label(16, 46, subtitle);
}

void Svg::add(std::string_view element) { elements_.append(element).push_back('\n'); }

void Svg::line(double x1, double y1, double x2, double y2, std::string_view attributes) {
  add(fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" {}/>)", x1, y1, x2, y2,
                  attributes));
}

void Svg::label(double x, double y, std::string_view text, std::string_view attributes) {
  add(fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", x, y, attributes, xml_text(text)));
}

void Svg::save(const std::string& path) const {
  const DeferredInterrupt deferred;
  const DeferredTermination writing;
  detail::OutputFile file(path, false);
  file.write(elements_);
  file.write("</svg>\n");
  file.commit();
}

void check_plot_path(const std::string& path, const std::vector<std::string>& inputs) {
  if (!path.ends_with(".svg")) throw FileError(path + ": cannot write: a plot's name must end in .svg");
  for (const std::string& input : inputs) {
    if (would_replace(path, input))
      throw InputError("the plot would replace " + input + "; write it to another file");
  }
  const detail::OutputFile never_committed(path, false);
}

}  // namespace resolvent::cli
