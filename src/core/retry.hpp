#pragma once

#include <capstan/error.hpp>

namespace capstan::core {

/// For driver calls that have no caller to try again, and whose failure costs a whole queue: repeats `call` a
/// few times, in case the driver was only short of memory.
template <class Call>
decltype(auto) retry(const Call& call) {
  constexpr int attempts = 3;
  for (int attempt = 1;; ++attempt) {
    try {
      return call();
    } catch (const Error&) {
      if (attempt == attempts) throw;
    }
  }
}

/// `retry`, for a call that a lost device no longer needs.
template <class Call>
void insist(const Call& call) {
  try {
    retry(call);
  } catch (const Error& error) {
    if (error.code() != Errc::device_lost) throw;
  }
}

}  // namespace capstan::core
