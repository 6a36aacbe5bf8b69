kernel void nothing(void) {}

// Not commutative, so the result tells the order of several launches.
kernel void advance(global uint* values, uint addend) {
  const size_t i = get_global_id(0);
  values[i] = values[i] * 3 + addend;
}

kernel void copy(global uint* to, global const uint* from) { to[get_global_id(0)] = from[get_global_id(0)]; }

// Each item stores its three ids as the digits of one number.
kernel void ids(global uint* out) {
  const size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const size_t row = (z - get_global_offset(2)) * get_global_size(1) + y - get_global_offset(1);
  out[row * get_global_size(0) + x - get_global_offset(0)] = x + 100 * y + 10000 * z;
}

kernel void reverse_groups(local uint* scratch, global uint* values) {
  scratch[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}

typedef struct {
  uint low, high;
} Pair;

kernel void sum(global ulong* out, uchar small, ulong large, Pair pair, float real) {
  *out = small + large + pair.low + pair.high + (ulong)real;
}

kernel void is_null(global uint* out, global uint* pointer) { *out = pointer == 0; }

typedef struct Node {
  global struct Node* next;
  ulong value;
} Node;

kernel void double_list(global Node* node) {
  for (; node; node = node->next) node->value *= 2;
}

__attribute__((reqd_work_group_size(2, 4, 8))) kernel void fixed_group(global uint* out) {
  if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0) {
    *out = get_local_size(0) + 10 * get_local_size(1) + 100 * get_local_size(2);
  }
}
