kernel void square(global int* numbers) {
  const size_t i = get_global_id(0);
  numbers[i] *= numbers[i];
}
