// Whole kernels, whose time is that of the code that each compiler makes. workloads/ has them, and is built
// into three programs: by capstan-hipcc, by DPC++ and by nvcc.

#include "cases/groups.hpp"
#include "harness/process.hpp"
#include "kernels/translation.hpp"
#include "sycl/command.hpp"

#include <fmt/format.h>

#include <memory>
#include <span>
#include <string_view>

namespace capstan::bench {
namespace {

struct KernelCase {
  std::string_view name;  ///< As program.hpp has it.
  std::string_view description;
  std::string_view twin{};  ///< For a kernel with warp functions, the one that does without.
};

constexpr KernelCase kernel_cases[] = {
    {"triad", "a stream triad, for bandwidth"},
    {"matrix_product", "a tiled matrix product"},
    {"n_body", "all pairs of bodies, in tiles"},
    {"reduction", "sums by a tree in shared memory"},
    {"scan", "prefix sums in shared memory"},
    {"histogram", "atomics in shared memory"},
    {"float_atomics", "`atomicAdd` of floats in global memory"},
    {"stencil", "seven points in three dimensions"},
    {"sparse_product", "a sparse matrix times a vector"},
    {"transcendental", "`exp`, `log`, `sin` and `cos`"},
    {"doubles", "orbits in double precision"},
    {"search", "divergent binary searches"},
    {"collatz", "divergent loops on 64-bit integers"},
    {"large_structs", "large structs by value"},
};

/// SYCL has no form of these.
constexpr KernelCase warp_cases[] = {
    {"shuffle_reduction", "sums by shuffles", "reduction"},
    {"shuffle_loop", "sums by shuffles in a loop of unknown length", "reduction"},
    {"shuffle_broadcast", "the same, with the sum given to all threads", "reduction"},
    {"warp_scan", "prefix sums by shuffles", "scan"},
    {"ballot_compaction", "a filter that ranks by a ballot", "compaction"},
};

constexpr KernelCase half_cases[] = {{"half_pairs", "polynomials in `__half2`"}};
constexpr KernelCase grid_cases[] = {{"grid_sync", "256 barriers of a whole grid"}};
constexpr KernelCase texture_cases[] = {
    {"rotation", "a bilinear rotation of an image in an array"},
    {"gather", "`tex1Dfetch` at random indices"},
};

/// With this many launches, the wait at a batch's end is well under 1% of its time.
constexpr std::size_t kernel_batch = 16;

/// One compiler's program, whose process serves all the cases.
struct KernelProgram {
  std::string_view name;
  Processes processes;

  KernelProgram(std::string_view compiled_as, std::function<Command()> make_command)
      : name{compiled_as}, processes{std::make_shared<Process>(std::move(make_command))} {}
};

Command sycl_kernels_command([[maybe_unused]] const Device& device) {
#ifdef CAPSTAN_STOCK_UR_ADAPTER
  return sycl_command("capstan_sycl_kernels", device, Adapter::capstan);
#else
  throw Unavailable{"this build had no DPC++"};
#endif
}

}  // namespace

void add_kernel_cases(std::vector<Case>& cases, const Device& device, const CaseOptions& options) {
  if (!options.with_kernels || !device.capabilities().spirv) return;
  if (device.capabilities().translates_spirv) cases.push_back(translation_case(device));

  const auto hip_command = [=] {
    return Command{{first_that_exists({own_folder() / "capstan_hip_kernels"}), device.name()}};
  };
  const KernelProgram hip{"HIP", hip_command};
  const KernelProgram twins{"HIP through shared memory", hip_command};
  const KernelProgram sycl{"SYCL", [=] { return sycl_kernels_command(device); }};

  const auto add = [&](const Series& series, std::span<const KernelCase> kernels,
                       const KernelProgram& subject, const KernelProgram& baseline,
                       std::optional<double> target) {
    const std::size_t size = options.small ? 0 : 1;
    const bool has_twins = &baseline == &twins;
    for (const auto& [name, description, twin] : kernels) {
      cases.push_back(
          {.name = fmt::format("{}/{}", series.name, name),
           .description = fmt::format("{}, {} against {}", description, subject.name, baseline.name),
           .make_subject = side_in(subject.processes, name, size),
           .make_baseline = side_in(baseline.processes, has_twins ? twin : name, size),
           .target = target,
           .batch = options.small || has_twins ? 1 : kernel_batch,
           .series = series});
    }
  };
  // `one` is the target for launches of one block.
  const auto add_chains = [&](std::string_view name, const KernelProgram& baseline, std::string_view side,
                              double one, double more) {
    for (const std::size_t blocks : {1U, 32U, 128U}) {
      const std::size_t size = options.small ? 0 : blocks;
      cases.push_back({.name = fmt::format("kernels/{}/{}", name, blocks),
                       .description = fmt::format("a HIP graph of 100 launches of {} blocks, against {}",
                                                  blocks, baseline.name),
                       .make_subject = side_in(hip.processes, "graph_chain", size),
                       .make_baseline = side_in(baseline.processes, side, size),
                       .target = blocks == 1 ? one : more});
    }
  };
  const double against_plain = is_nvidia(device) ? 1.0 / 3 : 1;
  add_chains("graph", {"those launches", hip_command}, "plain_chain", against_plain, against_plain);
  if (options.nvcc_program.empty()) {
    add({"kernels/sycl"}, kernel_cases, sycl, hip, std::nullopt);
    add({"kernels/warps"}, warp_cases, hip, twins, std::nullopt);
    return;
  }
  const KernelProgram nvcc{"nvcc", [=] { return Command{{options.nvcc_program, device.name()}}; }};
  add({"kernels/hip", 1.03}, kernel_cases, hip, nvcc, 1.15);
  add({"kernels/sycl", 1.10}, kernel_cases, sycl, nvcc, std::nullopt);
  add({"kernels/warps"}, warp_cases, hip, nvcc, 1.10);
  add({"kernels/half"}, half_cases, hip, nvcc, 1.10);
  add({"kernels/grid"}, grid_cases, hip, nvcc, 1.10);
  add({"kernels/texture"}, texture_cases, hip, nvcc, 1.25);
  add_chains("cuda-graph", nvcc, "graph_chain", 0.5, 2);
}

}  // namespace capstan::bench
