#include "core/source_text.hpp"

#include "target.hpp"

namespace capstan::fuzz {
namespace {

std::vector<std::string> source_seeds() {
  using namespace std::string_literals;
  return {"\xEF\xBB\xBF#inc\\ \r\nlude <a.h>\r\n/* \"b */ kernel void k() { '\\''; __DA ## TE__; } // c\r"s,
          "\xFF\xFEx\0\r\0\n\0\x3D\xD8\x00\xDE"s, "-DTEXT=\"a b\" -I c\n%:warning /* d\nR\"(e)\" 1'000"s};
}

bool check_source(std::string_view text) {
  const bool is_contained = core::is_self_contained(text, {});
  require(is_contained || !core::is_self_contained(text, "-O2"), "a flag not to hide what the source reads");
  static_cast<void>(core::is_self_contained({}, text));
  const std::optional<std::string> source =
      unless_refused(Errc::invalid_program, [&] { return core::normalize_source(text); });
  if (!source) return false;
  require(source->find_first_of(std::string_view{"\r\0", 2}) == std::string::npos, "no CR and no NUL");
  return true;
}

const Target source_target{"source_text", source_seeds, check_source};

}  // namespace
}  // namespace capstan::fuzz
