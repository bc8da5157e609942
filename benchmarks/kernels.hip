// Runs the named kernel once, for a count of its instructions. With "none" it
// does everything else.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "test_program.h"

#include <hip/hip_runtime.h>

namespace {

constexpr int Side = 64, Count = Side * Side, Tile = 16;

__global__ void saxpy(const float *x, float *y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += 2 * x[i];
}

__global__ void square(const float *matrix, float *result) {
  const int row = blockIdx.x, column = threadIdx.x;
  float sum = 0;
  for (int k = 0; k < Side; ++k)
    sum += matrix[row * Side + k] * matrix[k * Side + column];
  result[row * Side + column] = sum;
}

__global__ void squareInTiles(const float *matrix, float *result) {
  __shared__ float left[Tile][Tile], right[Tile][Tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
  float sum = 0;
  for (int first = 0; first < Side; first += Tile) {
    left[y][x] = matrix[row * Side + first + x];
    right[y][x] = matrix[(first + y) * Side + column];
    __syncthreads();
    for (int k = 0; k < Tile; ++k)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  result[row * Side + column] = sum;
}

__global__ void iterate(const float *x, float *y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = x[i];
  for (int step = 0; step < 20; ++step)
    value = sinf(value) + 1;
  y[i] = value;
}

float *input, *output;

} // namespace

int main(int, char **argv) {
  EXPECT_OK(hipMalloc(&input, Count * sizeof(float)));
  EXPECT_OK(hipMalloc(&output, Count * sizeof(float)));
  saxpy<<<1, 1>>>(input, output);
  runModes(
      argv,
      {{"none", [] {}},
       {"saxpy", [] { saxpy<<<Side, Side>>>(input, output); }},
       {"matrix", [] { square<<<Side, Side>>>(input, output); }},
       {"tiled",
        [] {
          squareInTiles<<<dim3(Side / Tile, Side / Tile), dim3(Tile, Tile)>>>(
              input, output);
        }},
       {"sines", [] { iterate<<<Side, Side>>>(input, output); }}});
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_OK(hipFree(input));
  EXPECT_OK(hipFree(output));
}
