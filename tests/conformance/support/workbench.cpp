#include "support/workbench.hpp"

#include "suite.cl.hpp"

#include <algorithm>

namespace capstan::conformance {

const EmbeddedProgram& suite_kernels() { return kernels::suite; }

const Kernel& Workbench::kernel(const std::string& name) {
  const std::lock_guard lock{mutex_};
  if (!program_) program_ = Program::from_embedded(device, suite_kernels());
  if (!kernels_.contains(name)) kernels_.emplace(name, program_->kernel(name));
  return kernels_.at(name);
}

Allocation<Word> Workbench::make_words(MemoryKind kind, Word value, std::size_t count) const {
  Allocation<Word> words = device.allocate<Word>(count, kind);
  if (kind == MemoryKind::device) {
    const Queue side{device};
    side.fill(words.data(), value, count);
    side.finish();
  } else {
    std::ranges::fill(words, value);
  }
  return words;
}

std::vector<Word> Workbench::read(std::span<const Word> words) const {
  std::vector<Word> result(words.size());
  const Queue side{device};
  side.copy(result.data(), words.data(), words.size());
  side.finish();
  return result;
}

void Workbench::add(const Queue& on, std::span<Word> words, Word amount, Route route,
                    const Ordering& ordering) {
  LaunchConfig config{.global = words.size(),
                      .reach = route == Route::any ? Reach::any : Reach::arguments,
                      .after = ordering.after,
                      .signal = ordering.signal};
  if (route == Route::listed) config.also_reaches = {words.data()};
  if (route == Route::argument) {
    on.launch(kernel("add"), config, words.data(), amount);
  } else {
    on.launch(kernel("add_through_struct"), config, Job{words.data(), amount});
  }
}

testing::AssertionResult Workbench::is_usable(const Queue& on) {
  const auto words = make_words(MemoryKind::shared, 40);
  const auto error = error_of([&] {
    add(on, words, 2);
    on.finish();
  });
  return error ? testing::AssertionFailure() << error->what() : all_are(words, 42);
}

Device fresh_device() { return Context{Device::select()}.devices().front(); }

std::vector<Device> fresh_pair() {
  const Device selected = Device::select();
  for (const Device& other : selected.context().devices()) {
    if (other != selected) return Context{std::vector{selected, other}}.devices();
  }
  return {};
}

void add_on_host(std::span<Word> words, Word amount) {
  for (Word& word : words) word += amount;
}

}  // namespace capstan::conformance
