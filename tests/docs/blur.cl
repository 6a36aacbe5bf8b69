kernel void blur(global const float* input, global float* output) {
  const size_t i = get_global_id(0);
  float sum = 0;
  for (int offset = 0; offset <= 2 * RADIUS; ++offset) sum += input[i + offset];
  output[i] = sum / (2 * RADIUS + 1);
}
