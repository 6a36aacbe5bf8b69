int defined_elsewhere(int value);

kernel void store(global int* out, int value) { *out = defined_elsewhere(value); }
