#pragma once

#include <random>
#include <string>

namespace capstan::fuzz {

/// Makes one small change. Most keep to 32-bit words, which takes binary formats past their first checks.
void mutate(std::string& input, std::minstd_rand& random);

}  // namespace capstan::fuzz
