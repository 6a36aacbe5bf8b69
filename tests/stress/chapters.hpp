#pragma once

#include "stage.hpp"

#include <ostream>
#include <span>

namespace capstan::stress {

/// A use of some features, which checks each result once a wait has covered it. Any call may throw.
///
/// Together the chapters use every feature. They are apart because failing each call in turn takes time in
/// the square of the calls.
struct Chapter {
  const char* name;
  void (*play)(Stage&);

  friend void PrintTo(const Chapter& chapter, std::ostream* stream) { *stream << chapter.name; }
};

std::span<const Chapter> chapters();

}  // namespace capstan::stress
