// Kernels that may touch global memory that no argument names, each by another route.

typedef struct Node { global struct Node* next; int value; } Node;
typedef union { ulong bits; global int* pointer; } Pun;

global int counter;
void imported(global int* values);

__attribute__((noinline)) void follow(global Node* node) { node->next->value = 1; }
__attribute__((noinline)) void follow_deeper(global Node* node) { follow(node); }
__attribute__((noinline)) void overwrite(private ulong* target, ulong bits) { *target = bits; }

kernel void linked_list(global Node* node) { node->next->value = 1; }
kernel void in_a_callee(global Node* node) { follow_deeper(node); }
kernel void from_integer(ulong bits) { *(global int*)bits = 1; }
kernel void from_loaded_integer(global ulong* table) { *(global int*)table[0] = 1; }
kernel void from_fixed_address(void) { *(global int*)0x1000 = 1; }
kernel void from_table(global char* table) { **(global int* global*)table = 1; }
kernel void calls_import(global int* values) { imported(values); }
kernel void program_variable(void) { ++counter; }

kernel void struct_copy(global Node* nodes) {
  Node copy = nodes[1];
  copy.next->value = 1;
}

kernel void through_union(ulong bits) {
  Pun pun;
  pun.bits = bits;
  *pun.pointer = 1;
}

kernel void through_cast_variable(global int* p, ulong bits) {
  *(private ulong*)&p = bits;
  *p = 1;
}

kernel void through_escaped_variable(global int* p, ulong bits) {
  overwrite((private ulong*)&p, bits);
  *p = 1;
}

kernel void through_vstore(global int* p, uint2 bits) {
  vstore2(bits, 0, (private uint*)&p);
  *p = 1;
}

kernel void through_memcpy(global int* p, global const char* bytes) {
  __builtin_memcpy(&p, bytes, 8);
  *p = 1;
}

kernel void through_local_memory(local ulong* scratch, ulong bits) {
  scratch[get_local_id(0)] = bits;
  barrier(CLK_LOCAL_MEM_FENCE);
  **(global int* local*)scratch = 1;
}

kernel void offset_from_null(ulong bits) {
  global char* origin = 0;
  origin[bits] = 1;
}

kernel void offset_from_argument(global char* base, ulong bits) { base[bits - (ulong)base] = 1; }
