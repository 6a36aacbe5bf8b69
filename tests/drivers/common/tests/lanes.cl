#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void free_width(global int* out) { out[get_global_id(0)] = sub_group_reduce_add(1); }

__attribute__((intel_reqd_sub_group_size(8))) kernel void narrow(global int* out) {
  out[get_global_id(0)] = sub_group_reduce_add(1);
}
