// Defines what unlinked.cl calls, and no kernel.
uint defined_elsewhere(void) { return 23; }
