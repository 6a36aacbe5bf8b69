#pragma once
/* This header and guarded.h include each other. */
#include "guarded.h"

static inline int twice(int number) { return 2 * number; }
