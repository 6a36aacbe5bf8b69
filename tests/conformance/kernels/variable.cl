// OpenCL C 2.0, for a variable that keeps its value between launches.
global uint total = 5;

kernel void store(global uint* out) { *out = ++total; }
