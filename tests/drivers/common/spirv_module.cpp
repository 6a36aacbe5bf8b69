#include "drivers/common/spirv_module.hpp"

#include <spirv/unified1/spirv.hpp>

#include <cstring>

namespace capstan::sim {
namespace {

constexpr std::size_t header_words = 5;
constexpr std::size_t id_bound_word = 3;
constexpr std::uint32_t newest_version = 1U << 16 | SpirvModule::newest_minor_version << 8;

}  // namespace

std::string literal_string(Words words) {
  const std::string_view text(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(text.substr(0, text.find('\0')));
}

std::optional<SpirvModule> SpirvModule::parse(std::string_view bytes) {
  SpirvModule result;
  auto& words = result.words_;
  words.resize(bytes.size() / sizeof words[0]);
  if (words.size() <= header_words || bytes.size() % sizeof words[0] != 0) return std::nullopt;
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words[0] != spv::MagicNumber || words[1] > newest_version) return std::nullopt;

  // A module's layout puts decorations before types, and types before the constants that use them.
  std::map<std::uint32_t, std::uint32_t> constant_ids;
  std::map<std::uint32_t, std::size_t> type_sizes;
  for (std::size_t position = header_words; position < words.size();) {
    const std::uint32_t* word = &words[position];
    const std::size_t length = word[0] >> spv::WordCountShift;
    const std::uint32_t op = word[0] & spv::OpCodeMask;
    if (length == 0 || length > words.size() - position) return std::nullopt;

    if (op == spv::OpDecorate && length == 4 && word[2] == spv::DecorationSpecId) {
      constant_ids[word[1]] = word[3];
    } else if ((op == spv::OpTypeInt || op == spv::OpTypeFloat) && length >= 3) {
      type_sizes[word[1]] = word[2] / 8;
    } else if (op >= spv::OpSpecConstantTrue && op <= spv::OpSpecConstant && length >= 3 &&
               constant_ids.contains(word[2])) {
      const bool number = op == spv::OpSpecConstant;
      const std::size_t size = number ? type_sizes[word[1]] : 1;
      if (number && size > (length - 3) * sizeof words[0]) return std::nullopt;
      result.constants_.emplace(constant_ids[word[2]], Constant{position, size});
    }
    position += length;
  }
  return result;
}

std::optional<std::size_t> SpirvModule::constant_size(std::uint32_t id) const {
  const auto found = constants_.find(id);
  if (found == constants_.end()) return std::nullopt;
  return found->second.size;
}

void SpirvModule::specialize(std::uint32_t id, const void* value) {
  const auto size = constant_size(id);
  for (const auto& [constant_id, constant] : constants_) {
    if (constant_id != id || constant.size != size) continue;
    std::uint32_t* word = &words_[constant.position];
    if ((word[0] & spv::OpCodeMask) == spv::OpSpecConstant) {
      std::memcpy(word + 3, value, constant.size);
    } else {
      const bool truth = *static_cast<const unsigned char*>(value) != 0;
      word[0] = (word[0] & ~spv::OpCodeMask) | (truth ? spv::OpSpecConstantTrue : spv::OpSpecConstantFalse);
    }
  }
}

std::string SpirvModule::bytes() const {
  return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof words_[0]};
}

std::vector<Words> SpirvModule::instructions() const {
  std::vector<Words> all;
  for (std::size_t position = header_words; position < words_.size(); position += all.back().size()) {
    all.emplace_back(&words_[position], words_[position] >> spv::WordCountShift);
  }
  return all;
}

std::uint32_t SpirvModule::new_id() { return words_[id_bound_word]++; }

std::string SpirvModule::bytes_with(Words instructions) const {
  std::string all(reinterpret_cast<const char*>(words_.data()), header_words * sizeof words_[0]);
  return all.append(reinterpret_cast<const char*>(instructions.data()), instructions.size_bytes());
}

}  // namespace capstan::sim
