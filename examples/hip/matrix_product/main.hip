// Multiplies two matrices through tiles in shared memory, and checks every element against the host.
#include "../check.hpp"

#include <cstddef>
#include <vector>

// No size is a multiple of the tile's.
constexpr int rows = 500;
constexpr int inner = 300;
constexpr int columns = 420;

/// A matrix in pitched device memory.
struct Matrix {
  float* values;
  std::size_t pitch;
  int height;
  int width;

  __device__ bool has(int row, int column) const { return row < height && column < width; }
  __device__ float& at(int row, int column) const {
    return values[(static_cast<std::size_t>(row) * (pitch / sizeof(float))) +
                  static_cast<std::size_t>(column)];
  }
};

template <int Tile>
__global__ void multiply(Matrix a, Matrix b, Matrix product) {
  __shared__ float a_tile[Tile][Tile];
  __shared__ float b_tile[Tile][Tile];
  const int x = static_cast<int>(threadIdx.x);
  const int y = static_cast<int>(threadIdx.y);
  const int row = (static_cast<int>(blockIdx.y) * Tile) + y;
  const int column = (static_cast<int>(blockIdx.x) * Tile) + x;

  float sum = 0;
  for (int first = 0; first < a.width; first += Tile) {
    a_tile[y][x] = a.has(row, first + x) ? a.at(row, first + x) : 0;
    b_tile[y][x] = b.has(first + y, column) ? b.at(first + y, column) : 0;
    __syncthreads();
    for (int k = 0; k < Tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (product.has(row, column)) product.at(row, column) = sum;
}

namespace {

/// Small whole numbers, whose sums are exact in any order.
std::vector<float> make_values(std::size_t count, unsigned seed) {
  std::vector<float> values(count);
  for (float& value : values) {
    seed = (seed * 1664525U) + 1013904223U;
    value = static_cast<float>(seed >> 28U) - 8;
  }
  return values;
}

std::size_t row_bytes(const Matrix& matrix) { return static_cast<std::size_t>(matrix.width) * sizeof(float); }

Matrix upload(const std::vector<float>& values, int height, int width) {
  Matrix matrix{nullptr, 0, height, width};
  const auto count = static_cast<std::size_t>(height);
  CHECK(hipMallocPitch(&matrix.values, &matrix.pitch, row_bytes(matrix), count));
  CHECK(hipMemcpy2D(matrix.values, matrix.pitch, values.data(), row_bytes(matrix), row_bytes(matrix), count,
                    hipMemcpyHostToDevice));
  return matrix;
}

std::vector<float> multiply_on_host(const std::vector<float>& a, const std::vector<float>& b) {
  std::vector<float> product(std::size_t{rows} * columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < inner; ++k) {
      for (std::size_t column = 0; column < columns; ++column)
        product[(row * columns) + column] += a[(row * inner) + k] * b[(k * columns) + column];
    }
  }
  return product;
}

}  // namespace

int main() {
  const std::vector<float> a_values = make_values(std::size_t{rows} * inner, 1);
  const std::vector<float> b_values = make_values(std::size_t{inner} * columns, 2);
  std::vector<float> found(std::size_t{rows} * columns);
  const Matrix a = upload(a_values, rows, inner);
  const Matrix b = upload(b_values, inner, columns);
  const Matrix product = upload(found, rows, columns);

  constexpr int tile = 16;
  const dim3 grid((columns + tile - 1) / tile, (rows + tile - 1) / tile);
  multiply<tile><<<grid, dim3(tile, tile)>>>(a, b, product);
  CHECK(hipGetLastError());
  CHECK(hipMemcpy2D(found.data(), row_bytes(product), product.values, product.pitch, row_bytes(product), rows,
                    hipMemcpyDeviceToHost));
  for (const Matrix& matrix : {a, b, product}) CHECK(hipFree(matrix.values));

  const bool is_right = found == multiply_on_host(a_values, b_values);
  std::printf("%d x %d times %d x %d: %s the host's product\n", rows, inner, inner, columns,
              is_right ? "equals" : "DIFFERS FROM");
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
