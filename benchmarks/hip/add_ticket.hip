#include "add_ticket.hpp"

#include <hip/hip_runtime.h>

namespace capstan::bench {

__global__ void add_ticket(unsigned* counter, unsigned ticket) { *counter += ticket; }

void launch_add_ticket(unsigned* counter, unsigned ticket, hipStream_t stream) {
  add_ticket<<<1, 1, 0, stream>>>(counter, ticket);
}

}  // namespace capstan::bench
