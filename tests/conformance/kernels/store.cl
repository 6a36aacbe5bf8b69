// The smallest useful program, for cases about building.
#ifndef VALUE
#define VALUE 42
#endif
kernel void store(global uint* out) { *out = VALUE; }
