uint defined_elsewhere(void) { return 42; }
