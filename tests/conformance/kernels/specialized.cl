// Only for SPIR-V: the translator turns these calls into specialization constants 1 and 2.
__attribute__((overloadable)) int __spirv_SpecConstant(int id, int fallback);
__attribute__((overloadable)) bool __spirv_SpecConstant(int id, bool fallback);

kernel void store(global int* out) {
  const int value = __spirv_SpecConstant(1, 7);
  *out = __spirv_SpecConstant(2, (bool)false) ? -value : value;
}
