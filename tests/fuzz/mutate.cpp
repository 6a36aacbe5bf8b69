#include "mutate.hpp"

#include <array>
#include <cstdint>
#include <cstring>

namespace capstan::fuzz {

void mutate(std::string& input, std::minstd_rand& random) {
  using Word = std::uint32_t;
  const auto below = [&](std::size_t bound) { return random() % bound; };
  if (input.size() < sizeof(Word)) input.resize(sizeof(Word));
  const auto any_place = [&] { return below(input.size() / sizeof(Word)) * sizeof(Word); };
  const std::size_t place = any_place();
  const std::size_t run = (1 + below(8)) * sizeof(Word);
  Word word = 0;
  std::memcpy(&word, &input[place], sizeof word);

  constexpr std::array<Word, 6> edges{0, 1, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
  switch (below(8)) {
    case 0:
      return input.resize(below(input.size()));
    case 1:
      return static_cast<void>(input.erase(place, run));
    case 2:
      return static_cast<void>(input.insert(place, input.substr(any_place(), run)));
    case 3:
      return static_cast<void>(input[below(input.size())] = static_cast<char>(below(256)));
    case 4:
      word = edges[below(edges.size())];
      break;
    case 5:
      std::memcpy(&word, &input[any_place()], sizeof word);
      break;
    default:
      word += static_cast<Word>(below(17)) - 8;
  }
  std::memcpy(&input[place], &word, sizeof word);
}

}  // namespace capstan::fuzz
