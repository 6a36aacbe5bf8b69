// Calls a function that no one defines.
uint defined_elsewhere(void);

kernel void store(global uint* out) { *out = defined_elsewhere(); }
