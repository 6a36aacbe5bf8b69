// Shows a block that has two owners at once. One work-item does it all, so drivers compile for one shape.

// Dawdles for `delay` rounds, then visits one word in every 256 bytes, which any overlap of two blocks includes.
// Counts those that are not `expected`, unless that is 0, and sets them to `next`.
static void visit(global uint* words, uint count, uint expected, uint next, uint delay, global uint* spoiled) {
  volatile uint busy = 1;
  for (uint i = 0; i < delay; ++i) busy = busy * 3 + 1;
  for (uint i = 0; i < count; i += 64) {
    if (expected != 0 && words[i] != expected) ++*spoiled;
    words[i] = next;
  }
}

kernel void restamp(global uint* words, uint count, uint expected, uint next, uint delay, global uint* spoiled) {
  visit(words, count, expected, next, delay, spoiled);
}

// The address travels as an integer, so that no proof can narrow the launch's reach.
kernel void restamp_at(ulong words, uint count, uint expected, uint next, uint delay, global uint* spoiled) {
  visit((global uint*)words, count, expected, next, delay, spoiled);
}
