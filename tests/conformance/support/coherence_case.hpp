#pragma once

#include "support/fixture.hpp"

namespace capstan::conformance {

/// A case about when the host may touch host and shared memory.
class CoherenceCase : public Case {
 protected:
  /// Runs `body` for both kinds that the host can touch and every route, with a new array of zeros.
  void for_each_shape(const std::function<void(const Allocation<Word>&, Route)>& body) {
    for (const MemoryKind each : {MemoryKind::host, MemoryKind::shared}) {
      for (const auto& [route, name] : {std::pair{Route::argument, "as an argument"},
                                        {Route::listed, "through also_reaches"},
                                        {Route::any, "through Reach::any"}}) {
        SCOPED_TRACE(std::string{each == MemoryKind::host ? "host memory " : "shared memory "} + name);
        kind = each;
        body(make_words(kind, 0), route);
        device.finish();
      }
    }
  }

  /// A callback that expects each word to be `expected`, and then adds `amount`.
  static auto check_then_add(std::span<Word> words, Word expected, Word amount) {
    return [=] {
      EXPECT_TRUE(all_are(words, expected));
      add_on_host(words, amount);
    };
  }

  MemoryKind kind = MemoryKind::shared;  ///< Of the current shape.
  const Queue other{device};
};

}  // namespace capstan::conformance
