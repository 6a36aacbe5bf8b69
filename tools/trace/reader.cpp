#include "trace/reader.hpp"

#include "support/failure.hpp"
#include "support/text.hpp"

#include <nlohmann/json.hpp>

#include <fstream>
#include <limits>
#include <optional>
#include <vector>

namespace capstan::tool {
namespace {

/// Picks a `TraceEvent` out of one JSON object.
class EventParser final : public nlohmann::json::json_sax_t {
 public:
  /// Null unless the text starts with a whole object.
  const TraceEvent* parse(std::string_view text) {
    event_ = {};
    depth_ = 0;
    const bool is_whole = text.starts_with('{') &&
                          nlohmann::json::sax_parse(text, this, nlohmann::json::input_format_t::json, false);
    return is_whole ? &event_ : nullptr;
  }

  bool key(std::string& name) override {
    const std::string_view key = name;
    text_ = nullptr;
    number_ = nullptr;
    if (depth_ == 1) {
      is_in_arguments_ = key == "args";
      if (key == "ph") text_ = &event_.phase;
      if (key == "cat") text_ = &event_.category;
      if (key == "name") text_ = &event_.name;
      if (key == "pid") number_ = &event_.process;
      if (key == "tid") number_ = &event_.track;
      if (key == "ts") number_ = &event_.start;
      if (key == "dur") number_ = &event_.duration;
    } else if (depth_ == 2 && is_in_arguments_) {
      if (key == "name") text_ = &event_.label;
      if (key == "bytes") number_ = &event_.bytes;
    }
    return true;
  }

  bool string(std::string& value) override {
    if (text_ != nullptr) *text_ = value;
    return true;
  }

  bool number_float(double value, const std::string& /*text*/) override { return number(value); }
  bool number_integer(number_integer_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return number(static_cast<double>(value)); }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return nest(1); }
  bool end_object() override { return nest(-1); }
  bool start_array(std::size_t /*size*/) override { return nest(1); }
  bool end_array() override { return nest(-1); }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  bool number(double value) {
    if (number_ != nullptr) *number_ = value;
    return true;
  }

  bool nest(int levels) {
    depth_ += levels;
    return true;
  }

  TraceEvent event_;
  int depth_ = 0;
  bool is_in_arguments_ = false;
  std::string* text_ = nullptr;  ///< Where the next value goes.
  double* number_ = nullptr;
};

/// A file's lines, each cut to a mebibyte.
class Lines {
 public:
  explicit Lines(const std::string& path) : path_{path}, file_{path, std::ios::binary} {
    if (!file_) throw_errno("cannot read '" + path_ + "'");
  }

  std::optional<std::string_view> next() {
    file_.getline(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    if (file_.bad()) throw_errno("cannot read '" + path_ + "'");
    if (file_.gcount() == 0) return std::nullopt;
    if (file_.fail()) {
      file_.clear();
      file_.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    }
    return buffer_.data();
  }

 private:
  std::string path_;
  std::ifstream file_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 20);
};

std::string_view without_separators(std::string_view line) {
  constexpr std::string_view separators = ", \t\r";
  line = line.substr(0, line.find_last_not_of(separators) + 1);
  return line.empty() ? line : line.substr(line.find_first_not_of(separators));
}

}  // namespace

// Each event has a line, so a damaged one costs only itself.
TraceState read_trace(const std::string& path, const std::function<void(const TraceEvent&)>& take) {
  constexpr std::string_view opening = R"({"displayTimeUnit":"ns","traceEvents":[)";
  Lines lines{path};
  std::optional<std::string_view> line = lines.next();
  if (!line) return {};
  if (!line->starts_with(opening))
    throw std::runtime_error{"'" + path + "' is not a trace that Capstan wrote"};
  line->remove_prefix(opening.size());

  TraceState state;
  EventParser parser;
  bool is_last_damaged = false;
  for (; line; line = lines.next()) {
    const std::string_view text = without_separators(*line);
    if (text.empty()) continue;
    const TraceEvent* event = parser.parse(text);
    if (event == nullptr) event = parser.parse(valid_utf8(text));
    if (event != nullptr) take(*event);
    state.is_complete = text == "]}" || (event != nullptr && text.ends_with("}]}"));
    is_last_damaged = event == nullptr && !state.is_complete;
    if (is_last_damaged) ++state.damaged_lines;
  }
  if (is_last_damaged) --state.damaged_lines;
  return state;
}

}  // namespace capstan::tool
