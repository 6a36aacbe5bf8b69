// Reports what the preprocessor made of this file.
#include "include/twice.h"
#include <guarded.h>
/*
#include "include/twice.h"
*/
#if 0
#include "absent.h"
#endif

constant char message[] = TEXT;

kernel void facts(global int* numbers, global char* text) {
  numbers[0] = twice(NUMBER);
  numbers[1] = FROM_HEADER;
  numbers[2] = __OPENCL_C_VERSION__;
  numbers[3] = __LINE__;
  for (size_t i = 0; i < sizeof(message); ++i) text[i] = message[i];
}
