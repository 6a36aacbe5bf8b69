#pragma once

#include "workloads/collatz.hpp"
#include "workloads/doubles.hpp"
#include "workloads/float_atomics.hpp"
#include "workloads/histogram.hpp"
#include "workloads/large_structs.hpp"
#include "workloads/matrix_product.hpp"
#include "workloads/n_body.hpp"
#include "workloads/reduction.hpp"
#include "workloads/scan.hpp"
#include "workloads/search.hpp"
#include "workloads/sparse_product.hpp"
#include "workloads/stencil.hpp"
#include "workloads/transcendental.hpp"
#include "workloads/triad.hpp"

#if defined(__HIP__) || defined(__CUDACC__)
#include "workloads/chain.hpp"
#include "workloads/grid_sync.hpp"
#include "workloads/half_pairs.hpp"
#include "workloads/textures.hpp"
#include "workloads/warps.hpp"
#endif

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace capstan::bench::kernels {

/// What `channel::serve` runs, under each of the three compilers. cases.cpp asks for these names.
class Program {
 public:
  explicit Program(const std::string& device_name) : gpu_{device_name} {}

  [[nodiscard]] std::string platform() const { return gpu_.platform(); }

  /// A `size` of 0 asks for the sizes of a smoke test. For a chain, any other is the blocks of each launch.
  SidePtr make_side(std::string_view name, std::size_t size) {
    const bool is_small = size == 0;
    if (name == "triad") return std::make_unique<Triad>(gpu_, is_small);
    if (name == "matrix_product") return std::make_unique<MatrixProduct>(gpu_, is_small);
    if (name == "n_body") return std::make_unique<NBody>(gpu_, is_small);
    if (name == "reduction") return std::make_unique<Reduction<ReductionKernel>>(gpu_, is_small);
    if (name == "scan") return std::make_unique<Scan<ScanKernel>>(gpu_, is_small);
    if (name == "histogram") return std::make_unique<Histogram>(gpu_, is_small);
    if (name == "float_atomics") return std::make_unique<FloatAtomics>(gpu_, is_small);
    if (name == "stencil") return std::make_unique<Stencil>(gpu_, is_small);
    if (name == "sparse_product") return std::make_unique<SparseProduct>(gpu_, is_small);
    if (name == "transcendental") return std::make_unique<Transcendental>(gpu_, is_small);
    if (name == "doubles") return std::make_unique<Doubles>(gpu_, is_small);
    if (name == "search") return std::make_unique<Search>(gpu_, is_small);
    if (name == "collatz") return std::make_unique<Collatz>(gpu_, is_small);
    if (name == "large_structs") return std::make_unique<LargeStructs>(gpu_, is_small);
#if defined(__HIP__) || defined(__CUDACC__)
    if (name == "shuffle_reduction")
      return std::make_unique<Reduction<ShuffleReductionKernel<true>>>(gpu_, is_small);
    if (name == "shuffle_loop")
      return std::make_unique<Reduction<ShuffleReductionKernel<false>>>(gpu_, is_small);
    if (name == "shuffle_broadcast")
      return std::make_unique<Reduction<ShuffleReductionKernel<false, true>>>(gpu_, is_small);
    if (name == "warp_scan") return std::make_unique<Scan<WarpScanKernel>>(gpu_, is_small);
    if (name == "ballot_compaction") return std::make_unique<Compaction<true>>(gpu_, is_small);
    if (name == "half_pairs") return std::make_unique<HalfPairs>(gpu_, is_small);
    if (name == "grid_sync") return std::make_unique<GridSync>(gpu_, is_small);
    if (name == "rotation") return std::make_unique<Rotation>(gpu_, is_small);
    if (name == "gather") return std::make_unique<Gather>(gpu_, is_small);
    if (name == "compaction") return std::make_unique<Compaction<false>>(gpu_, is_small);
    if (name == "plain_chain" || name == "graph_chain")
      return std::make_unique<Chain>(gpu_, static_cast<unsigned>(size), name == "graph_chain");
#endif
    throw std::runtime_error{"there is no kernel named " + std::string{name}};
  }

 private:
  Gpu gpu_;
};

}  // namespace capstan::bench::kernels
