// The plain way to fill, against which Capstan's fill is measured.
kernel void fill_words(global uint4* target, uint value) { target[get_global_id(0)] = (uint4)(value); }

// The two kernels of the application. app_work.cpp has them in C++, and raw/cuda/app_side.cpp in PTX.
kernel void scramble(global uint* target, global const uint* source) {
  const size_t i = get_global_id(0);
  target[i] = source[i] * 1664525u + 1u;
}

kernel void blend(global uint* target, global const uint* source) {
  const size_t i = get_global_id(0);
  target[i] = source[i] ^ (source[i ^ 1] >> 7);
}
