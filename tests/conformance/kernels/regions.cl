// Fills two local arguments and a variable, and counts the words of each that another has overwritten.
kernel void fill_regions(global uint* wrong, local uint* first, uint first_words, local uint* second,
                         uint second_words, global const uint* unread) {
  local uint own[64];
  const uint item = get_local_id(0);
  own[item] = 1;
  for (uint i = item; i < first_words; i += 64) first[i] = 2 * i;
  for (uint i = item; i < second_words; i += 64) second[i] = 2 * i + 3;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint count = own[63 - item] != 1;
  for (uint i = 63 - item; i < first_words; i += 64) count += first[i] != 2 * i;
  for (uint i = 63 - item; i < second_words; i += 64) count += second[i] != 2 * i + 3;
  wrong[get_global_id(0)] = count;
}
