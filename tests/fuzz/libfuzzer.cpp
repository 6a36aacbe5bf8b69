// Usage: capstan_fuzz --target=NAME [CORPUS_FOLDER | INPUT_FILE...] [LIBFUZZER_OPTION...]
#include "mutate.hpp"
#include "target.hpp"

#include <filesystem>
#include <fstream>

namespace capstan::fuzz {
namespace {

const Target* chosen = nullptr;

void choose(std::string_view argument) {
  std::string names;
  for (const Target* target = Target::first; target != nullptr; target = target->next) {
    if (argument == std::string{"--target="} + target->name) chosen = target;
    names.append(" ").append(target->name);
  }
  if (chosen != nullptr) return;
  std::fprintf(stderr, "the first argument must be --target= and one of:%s\n", names.c_str());
  std::_Exit(2);
}

void add_seeds(const std::filesystem::path& corpus) {
  std::filesystem::create_directories(corpus);
  int number = 0;
  for (const std::string& seed : chosen->seeds())
    std::ofstream{corpus / ("seed-" + std::to_string(++number)), std::ios::binary} << seed;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer has named these.
extern "C" {

std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  choose(*argc > 1 ? (*argv)[1] : "");
  const std::string_view corpus = *argc > 2 ? (*argv)[2] : "-";
  if (!corpus.starts_with('-') && !std::filesystem::is_regular_file(corpus)) add_seeds(corpus);
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most, unsigned seed) {
  std::minstd_rand random{seed};
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  std::string input{data, size};
  mutate(input, random);
  return input.copy(data, most);
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  chosen->check({data, size});
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace capstan::fuzz
