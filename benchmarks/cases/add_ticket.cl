// Runs as one work-item, so that the launch is all the cost. Each launch has a new ticket: an argument changes
// every time, and a lost launch or a stale argument shows in the sum.
kernel void add_ticket(global uint* counter, uint ticket) { *counter += ticket; }
