// Spreads heat over a plate, with a strip of it and a device for each MPI rank.
// MPI's default error handler ends the job, so its calls need no checks.
#include "command_line.hpp"
#include "solve.hpp"
#include "strip.hpp"

#include <capstan/capstan.hpp>

#include <fmt/core.h>
#include <mpi.h>

#include <cstdio>
#include <optional>
#include <stdexcept>
#include <vector>

namespace heat {
namespace {

struct Job {
  int rank = 0;
  int ranks = 0;
  int local_rank = 0;  ///< Among the ranks on this machine.
};

Job join_job() {
  Job job;
  MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, job.rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &job.local_rank);
  MPI_Comm_free(&machine);
  return job;
}

/// Trades edges with the neighbouring ranks. They pass through host memory, which any MPI can send.
void trade_edges(const Strip& strip, const Job& job) {
  const capstan::Queue& queue = strip.queue();
  const capstan::USMPool pool = queue.device().default_pool(capstan::MemoryKind::host);
  const Border top = strip.top();
  const Border bottom = strip.bottom();
  const capstan::Temporary<float> upper{pool, top.edge.size(), queue};
  const capstan::Temporary<float> lower{pool, bottom.edge.size(), queue};
  queue.copy(upper.data(), top.edge.data(), upper.size());
  queue.copy(lower.data(), bottom.edge.data(), lower.size());
  queue.finish();

  const auto trade = [](std::span<float> cells, int neighbour) {
    if (cells.empty()) return;
    MPI_Sendrecv_replace(cells.data(), static_cast<int>(cells.size()), MPI_FLOAT, neighbour, 0, neighbour, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  // Even ranks begin below and odd ones above, so that all pairs trade at once.
  const bool is_even = job.rank % 2 == 0;
  if (is_even) trade(lower.span(), job.rank + 1);
  trade(upper.span(), job.rank - 1);
  if (!is_even) trade(lower.span(), job.rank + 1);

  queue.copy(top.halo.data(), upper.data(), upper.size());
  queue.copy(bottom.halo.data(), lower.data(), lower.size());
}

/// Completes rank 0's plate with the other ranks' rows.
void gather(Grid& plate, const Job& job) {
  std::vector<int> counts;
  std::vector<int> starts;
  const auto parts = static_cast<std::size_t>(job.ranks);
  for (std::size_t part = 0; part < parts; ++part) {
    const Rows rows = rows_of(part, parts, plate.height);
    counts.push_back(static_cast<int>(rows.count * plate.width));
    starts.push_back(static_cast<int>(rows.first * plate.width));
  }
  const auto own = static_cast<std::size_t>(job.rank);
  MPI_Gatherv(job.rank == 0 ? MPI_IN_PLACE : plate.cells.data() + starts[own], counts[own], MPI_FLOAT,
              plate.cells.data(), counts.data(), starts.data(), MPI_FLOAT, 0, MPI_COMM_WORLD);
}

void run_rank(const Options& options, const Job& job) {
  const Grid start = starting_plate(options);
  const auto part = static_cast<std::size_t>(job.rank);
  const auto parts = static_cast<std::size_t>(job.ranks);
  if (parts > start.height) {
    throw std::runtime_error{
        fmt::format("{} ranks need as many rows, and the plate has {}", parts, start.height)};
  }
  std::optional<OutputFile> output;
  if (job.rank == 0) {
    output.emplace(options.output, options.input.value_or(""));
    fmt::print("{} x {} cells, {} steps, on {} ranks\n", start.width, start.height, options.steps, parts);
  }

  // The ranks on a machine see the same devices, and take one each. Any further ranks share them.
  const std::vector<capstan::Device> devices = selected_devices(options);
  const capstan::Device& device = devices[static_cast<std::size_t>(job.local_rank) % devices.size()];
  fmt::print("  rank {} has {} rows on {}: {}\n", job.rank, rows_of(part, parts, start.height).count,
             device.selector().value(), device.name());
  std::fflush(stdout);

  Strip strip{device, start, part, parts};
  MPI_Barrier(MPI_COMM_WORLD);  // So that no rank times another's build.
  Solution solution{start, take_steps({&strip, 1}, options.steps, [&] {
                      if (parts > 1) trade_edges(strip, job);
                    })};
  strip.read_into(solution.grid);
  gather(solution.grid, job);
  if (output) conclude(options, start, solution, *output);
}

}  // namespace
}  // namespace heat

int main(int argc, char** argv) {
  // Capstan and the drivers have threads of their own, and only this one calls MPI.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const heat::Job job = heat::join_job();
  int status = 0;
  try {
    const auto parsed = heat::parse_options("heat_mpi", argc, argv);
    if (const auto* early = std::get_if<heat::EarlyExit>(&parsed)) {
      if (job.rank == 0) early->print();
      status = early->status;
    } else {
      heat::run_rank(std::get<heat::Options>(parsed), job);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heat_mpi: rank %d: %s\n", job.rank, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);  // The other ranks may be waiting for this one.
  }
  MPI_Finalize();
  return status;
}
