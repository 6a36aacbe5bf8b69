#pragma once

// What the manual's samples may use without declaring it.

#include <capstan/capstan.hpp>
#include <capstan/opencl.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <vector>

namespace manual {

namespace cl = capstan::opencl;

struct Parameters {
  float scale;
};

extern capstan::Device device, owner;
extern capstan::Queue queue, transfers, compute;
extern capstan::Kernel kernel;
extern capstan::Event event;
extern capstan::USMPool pool;
extern capstan::Allocation<float> input, output;
extern std::vector<float> host;
extern float *x, *y;
extern std::size_t count, width, height;
extern void* const* argument_values;
extern int steps;
extern Parameters parameters;
extern cl_event their_event;

void report_progress();
void their_library(cl_command_queue, float*, float*);

}  // namespace manual
