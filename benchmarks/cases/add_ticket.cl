// Runs as one work-item, so that the launch is all the cost. Each launch has a new ticket: an argument changes
// every time, and a lost launch or a stale argument shows in the sum.
kernel void add_ticket(global uint* counter, uint ticket) { *counter += ticket; }

// The same by way of a temporary, which must therefore be usable memory.
kernel void add_ticket_through(global uint* counter, uint ticket, volatile global uint* scratch) {
  *scratch = ticket;
  *counter += *scratch;
}
