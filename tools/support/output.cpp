#include "support/output.hpp"

#include "support/failure.hpp"
#include "support/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace capstan::tool {
namespace {

std::size_t count_characters(std::string_view utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

}  // namespace

void print_text(std::string_view text) {
  if (std::fputs(printable_lines(text).c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw_errno("cannot write the output");
  }
}

void print_json(const Json& json) {
  print_text(json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n');
}

void print_table(const Table& rows, std::string_view alignment, std::string_view indent) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), count_characters(printable(row[i])));
    }
  }
  for (const auto& row : rows) {
    std::string line{indent};
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(widths[i] - count_characters(cell), ' ');
      line.append(alignment[i] == 'r' ? padding + cell : cell + padding).append("  ");
    }
    line.erase(line.find_last_not_of(' ') + 1);
    print_text(line + '\n');
  }
}

void print_progress(std::string_view text) { std::fputs(printable_lines(text).c_str(), stderr); }

void complain(std::string_view message) { print_progress("capstan: " + std::string{message} + '\n'); }

void require_writable(const std::string& path) {
  const std::string problem = "cannot write '" + path + "'";
  if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) {
    throw std::system_error{EISDIR, std::generic_category(), problem};
  }
  if (access(path.c_str(), W_OK) == 0) return;
  if (errno != ENOENT) throw_errno(problem);
  if (access(std::filesystem::absolute(path).parent_path().c_str(), W_OK | X_OK) != 0) throw_errno(problem);
}

void write_file(const std::string& path, std::string_view contents) {
  std::ofstream file{path, std::ios::binary};
  file << contents;
  file.close();
  if (!file) throw_errno("cannot write '" + path + "'");
}

}  // namespace capstan::tool
