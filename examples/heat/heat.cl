// One explicit step of the heat equation. The edges are insulated: there, a cell is its own neighbour.
kernel void diffuse(global float* restrict next, global const float* restrict current, int width, int height,
                    float diffusivity) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width || y >= height) return;

  const float centre = current[y * width + x];
  const float left = current[y * width + max(x - 1, 0)];
  const float right = current[y * width + min(x + 1, width - 1)];
  const float above = current[max(y - 1, 0) * width + x];
  const float below = current[min(y + 1, height - 1) * width + x];
  next[y * width + x] = centre + diffusivity * ((left + right) + (above + below) - 4.0f * centre);
}
