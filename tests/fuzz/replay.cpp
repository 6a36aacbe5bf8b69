// Gives each target its seeds and a fixed series of changes to them. It needs no libFuzzer.
#include "mutate.hpp"
#include "target.hpp"

int main() {
  using namespace capstan::fuzz;
  constexpr std::size_t inputs = 1000;
  for (const Target* target = Target::first; target != nullptr; target = target->next) {
    const std::vector<std::string> seeds = target->seeds();
    std::fprintf(stderr, "%s: %s", target->name, seeds.empty() ? "this build has no seeds for it\n" : "");
    if (seeds.empty()) continue;
    for (const std::string& seed : seeds) require(target->check(seed), "each seed to be accepted");

    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run has the same inputs.
    std::size_t accepted = 0;
    for (std::size_t index = 0; index < inputs; ++index) {
      std::string input = seeds[index % seeds.size()];
      for (std::size_t changes = 1 + random() % 3; changes > 0; --changes) mutate(input, random);
      // A block of just this size shows AddressSanitizer a read past the end.
      const std::vector<char> exact{input.begin(), input.end()};
      if (target->check({exact.data(), exact.size()})) ++accepted;
    }
    std::fprintf(stderr, "%zu of %zu inputs accepted\n", accepted, inputs);
    require(accepted < inputs, "some input to be refused");
  }
}
