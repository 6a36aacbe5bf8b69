#ifndef GUARDED_H
#define GUARDED_H

#include "twice.h"

enum { FROM_HEADER = 1111 };

#endif
