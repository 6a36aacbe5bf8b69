int __attribute__((overloadable)) __spirv_SpecConstant(int id, int fallback);

kernel void store(global int* out, int value) { *out = value; }

// The address is a number here, so that no driver can take it for an argument.
kernel void store_through(ulong address, int value) { *(global int*)address = value; }

kernel void store_if(global int* out, int value) {
  if (value != 0) *out = value;
}

kernel void store_constant(global int* out) { *out = __spirv_SpecConstant(1, 7); }

// log[0] counts the entries after it.
kernel void record(global int* log, int id) { log[1 + atomic_inc(log)] = id; }

kernel void describe(global int* out) {
  if (get_global_id(0) != get_global_offset(0)) return;
  out[0] = get_local_size(0);
  out[1] = get_num_groups(0);
  out[2] = get_global_id(0);
}

kernel void reverse(global int* data, local int* scratch) {
  scratch[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}
