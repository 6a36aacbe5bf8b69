int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);

global int total = 100;
global int steps[3] = {1, 2, 3};
global struct {
  char padded;
  global int* step;
} chosen = {1, &steps[2]};

void add_steps(int factor) { total += factor * *chosen.step + __spirv_SpecConstant(1, 0); }
