// Fills two local arguments and a variable, and counts the words of each that another has overwritten.
kernel void fill_regions(global uint* wrong, local uint* first, uint first_words, local uint* second,
                         uint second_words, global const uint* unread) {
  local uint own[256];
  const uint item = get_local_id(0);
  for (uint i = item; i < 256; i += 64) own[i] = 1;
  for (uint i = item; i < first_words; i += 64) first[i] = 2 * i;
  for (uint i = item; i < second_words; i += 64) second[i] = 2 * i + 3;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint count = own[255 - 4 * item] != 1;
  for (uint i = 63 - item; i < first_words; i += 64) count += first[i] != 2 * i;
  for (uint i = 63 - item; i < second_words; i += 64) count += second[i] != 2 * i + 3;
  wrong[get_global_id(0)] = count;
}

kernel void beside_a_few_words(global uint* out, local uint* argument) {
  local uint own[64];
  const uint item = get_local_id(0);
  own[item] = 1;
  argument[item] = 2;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[item] = own[63 - item] + argument[63 - item];
}
