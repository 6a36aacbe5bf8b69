#include "cases/pool/trace.hpp"

#include "cases/pool/dice.hpp"
#include "cases/pool/hold.hpp"

#include <capstan/context.hpp>
#include <capstan/temporary.hpp>
#include <capstan/usm_pool.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

namespace capstan::bench::pool {
namespace {

Footprint play(const Device& device, const Trace& trace, std::uint32_t seed, bool hold_queue) {
  const Queue queue{Context{device}.devices().front()};
  const USMPool pool{queue.device()};
  std::optional<Hold> hold;
  if (hold_queue) hold.emplace(queue);

  Dice dice{seed};
  std::multimap<std::size_t, Temporary<std::byte>> live;  // By the step that frees them.
  std::size_t used = 0;
  std::size_t peak_used = 0;
  for (std::size_t step = 0; step < trace.steps; ++step) {
    while (!live.empty() && live.begin()->first == step) {
      used -= live.begin()->second.size();
      live.begin()->second.reset(queue);
      live.erase(live.begin());
    }
    const std::size_t bytes = dice.log_uniform(trace.least_bytes, trace.most_bytes);
    live.emplace(std::piecewise_construct, std::tuple{step + dice.lifetime(trace.live_blocks)},
                 std::tie(pool, bytes, queue));
    used += bytes;
    peak_used = std::max(peak_used, used);
  }

  if (hold) hold->verify();
  const PoolStats stats = pool.stats();
  if (stats.peak_used_bytes != peak_used || stats.peak_reserved_bytes < peak_used) {
    throw std::runtime_error{
        fmt::format("the trace peaks at {} bytes, but the pool says {} used and {} reserved", peak_used,
                    stats.peak_used_bytes, stats.peak_reserved_bytes)};
  }
  return {.taken_bytes = stats.peak_reserved_bytes, .needed_bytes = peak_used};
}

}  // namespace

Trace fit_to(const Device& device, Trace trace) {
  const auto least = static_cast<double>(trace.least_bytes);
  const auto most = static_cast<double>(trace.most_bytes);
  const auto mean_bytes = static_cast<std::size_t>((most - least) / std::log(most / least));
  trace.live_blocks =
      std::clamp<std::size_t>(device.properties().global_memory_bytes / 4 / mean_bytes, 1, trace.live_blocks);
  return trace;
}

Footprint worst_footprint(const Device& device, const Trace& trace, bool hold_queue) {
  std::vector<Footprint> footprints;
  for (std::uint32_t seed = 1; seed <= trace.seeds; ++seed)
    footprints.push_back(play(device, trace, seed, hold_queue));
  return std::ranges::max(footprints, {}, &Footprint::ratio);
}

}  // namespace capstan::bench::pool
