#include "scale.hpp"
#include "support/run.hpp"

#include <cstdio>
#include <stdexcept>

int main(int argc, char** argv) {
  std::chrono::seconds time_limit{120};
  try {
    time_limit *= capstan::stress::scale();
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
  return capstan::conformance::run(argc, argv, time_limit);
}
