#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

/// All that the command prints passes through here, and so cannot hold a control character.
namespace capstan::tool {

using Json = nlohmann::ordered_json;
using Table = std::vector<std::vector<std::string>>;

/// To stdout. Throws if that cannot be written.
void print_text(std::string_view text);

/// To stdout, in ASCII.
void print_json(const Json& json);

/// To stdout, in columns. `alignment` has an `l` or an `r` for each.
void print_table(const Table& rows, std::string_view alignment, std::string_view indent = "");

/// To stderr.
void print_progress(std::string_view text);

/// A line on stderr, after the command's name.
void complain(std::string_view message);

/// Throws unless the file could be written now. Leaves it as it is.
void require_writable(const std::string& path);

void write_file(const std::string& path, std::string_view contents);

}  // namespace capstan::tool
