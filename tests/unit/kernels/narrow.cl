// Kernels that touch global memory only through their arguments.

typedef struct { float scale; int offsets[3]; } Settings;
constant int primes[4] = {2, 3, 5, 7};

__attribute__((noinline)) float twice(global const float* values, int i) { return 2 * values[i]; }
__attribute__((noinline)) global float* row(global float* grid, int y) { return grid + 64 * y; }
__attribute__((noinline)) void set_one(float* anywhere) { *anywhere = 1; }

kernel void empty(void) {}

kernel void saxpy(global float* y, global const float* x, float a, int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] += a * x[i];
}

kernel void helpers(global float* out, global const float* in) {
  float own;
  set_one(&own);
  set_one(out);
  row(out, 1)[get_global_id(0)] = twice(in, 3) + own;
}

kernel void swaps_pointers(global float* a, global float* b, int steps) {
  for (int i = 0; i < steps; ++i) {
    global float* old = a;
    a = b;
    b = old;
    *a = *b + 1;
  }
}

kernel void compares_pointers(global long* out, global const int* first, global const int* last) {
  if (!out) return;
  for (global const int* it = first; it < last; ++it) out[it - first] = *it;
}

kernel void casts_pointers(global char* bytes) { ((global float4*)bytes)[1] = ((global float*)bytes)[0]; }

kernel void structs(global Settings* out, Settings settings, constant float* weights) {
  Settings copy = settings;
  copy.scale = weights[primes[get_global_id(0) & 3]];
  out[get_global_id(0)] = copy;
}

kernel void reduces(global int* sum, global const int* in, local int* scratch) {
  local int tile[64];
  event_t copied = async_work_group_copy(scratch, in, 64, 0);
  wait_group_events(1, &copied);
  tile[get_local_id(0)] = scratch[63 - get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(sum, work_group_reduce_add(tile[0]));
}

kernel void built_ins(global float* out, global const float* in, float3 v, int mode) {
  float whole;
  switch (mode) {
    case 40: vstore4(vload4(0, in), 1, out); break;
    case 41: *out = fract(v.x, &whole) + dot(v, v); break;
    default: printf("%d\n", mode);
  }
}
