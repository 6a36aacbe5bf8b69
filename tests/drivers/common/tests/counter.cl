// Links with tally.cl. Each has a specialization constant 1.
int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);

extern global int total;
void add_steps(int factor);

kernel void count(global int* out) {
  add_steps(__spirv_SpecConstant(1, 1));
  *out = total;
}
