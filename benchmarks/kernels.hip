// Runs the named kernel once, for a count of its instructions. With "none" it
// does everything else. The kernels are written as a textbook would have them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "test_program.h"

#include <hip/hip_runtime.h>

#include <numeric>
#include <random>
#include <vector>

constexpr int Side = 64, Count = Side * Side, Tile = 16, Block = 256;
constexpr int Blocks = Count / Block, Bins = 64, RowLength = 16, Bodies = 512;

struct Node {
  Node *next;
  float value;
};

static __device__ int globalIndex() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

extern "C" {

__global__ void saxpy(int n, float a, const float *x, float *y) {
  if (const int i = globalIndex(); i < n)
    y[i] += a * x[i];
}

__global__ void stencil(int width, int height, const float *in, float *out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1)
    return;
  const int i = y * width + x;
  out[i] =
      0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}

__global__ void matrix(int n, const float *a, const float *b, float *c) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n)
    return;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

__global__ void tiled(int n, const float *a, const float *b, float *c) {
  __shared__ float left[Tile][Tile], right[Tile][Tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * Tile + y, column = blockIdx.x * Tile + x;
  float sum = 0;
  for (int first = 0; first < n; first += Tile) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < Tile; ++k)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void sparse(int rows, const int *starts, const int *columns,
                       const float *values, const float *x, float *y) {
  const int row = globalIndex();
  if (row >= rows)
    return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k)
    sum += values[k] * x[columns[k]];
  y[row] = sum;
}

__global__ void reduction(int n, const float *in, float *sums) {
  __shared__ float partial[Block];
  const unsigned lane = threadIdx.x;
  const int i = globalIndex();
  partial[lane] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (lane < half)
      partial[lane] += partial[lane + half];
    __syncthreads();
  }
  if (lane == 0)
    sums[blockIdx.x] = partial[0];
}

__global__ void scan(int n, const float *in, float *out) {
  __shared__ float first[Block], second[Block];
  float *from = first, *to = second;
  const unsigned lane = threadIdx.x;
  const int i = globalIndex();
  from[lane] = i < n ? in[i] : 0;
  __syncthreads();
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    to[lane] = from[lane] + (lane >= step ? from[lane - step] : 0);
    float *const written = to;
    to = from;
    from = written;
    __syncthreads();
  }
  if (i < n)
    out[i] = from[lane];
}

__global__ void sort(int *keys) {
  __shared__ int tile[Block];
  const unsigned lane = threadIdx.x;
  tile[lane] = keys[globalIndex()];
  __syncthreads();
  for (unsigned run = 2; run <= Block; run *= 2)
    for (unsigned gap = run / 2; gap > 0; gap /= 2) {
      const unsigned partner = lane ^ gap;
      if (partner > lane) {
        const int own = tile[lane], other = tile[partner];
        if ((own > other) == ((lane & run) == 0)) {
          tile[lane] = other;
          tile[partner] = own;
        }
      }
      __syncthreads();
    }
  keys[globalIndex()] = tile[lane];
}

__global__ void histogram(int n, const int *keys, unsigned *counts) {
  __shared__ unsigned bins[Bins];
  if (threadIdx.x < Bins)
    bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = globalIndex(); i < n; i += blockDim.x * gridDim.x)
    atomicAdd(&bins[keys[i] % Bins], 1);
  __syncthreads();
  if (threadIdx.x < Bins)
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

__global__ void bodies(int n, const float4 *all, float4 *pull) {
  const int i = globalIndex();
  if (i >= n)
    return;
  const float4 own = all[i];
  float x = 0, y = 0, z = 0;
  for (int j = 0; j < n; ++j) {
    const float4 other = all[j];
    const float dx = other.x - own.x, dy = other.y - own.y,
                dz = other.z - own.z;
    const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    const float strength = other.w * inverse * inverse * inverse;
    x += dx * strength;
    y += dy * strength;
    z += dz * strength;
  }
  pull[i] = make_float4(x, y, z, 0);
}

__global__ void lists(int n, Node *const *heads, float *sums) {
  const int i = globalIndex();
  if (i >= n)
    return;
  float sum = 0;
  for (const Node *node = heads[i]; node; node = node->next)
    sum += node->value;
  sums[i] = sum;
}

__global__ void sines(int n, const float *x, float *y) {
  const int i = globalIndex();
  if (i >= n)
    return;
  float value = x[i];
  for (int step = 0; step < 20; ++step)
    value = sinf(value) + 1;
  y[i] = value;
}

} // extern "C"

namespace {

float *input, *output;
int *keys, *starts;
Node **heads;

// NOLINTBEGIN(bugprone-sizeof-expression): the elements may be pointers.
template <typename T> T *allocate(size_t count) {
  void *block = nullptr;
  EXPECT_OK(hipMalloc(&block, count * sizeof(T)));
  return static_cast<T *>(block);
}

template <typename T> T *copyTo(T *block, const std::vector<T> &values) {
  EXPECT_OK(hipMemcpy(block, values.data(), values.size() * sizeof(T),
                      hipMemcpyHostToDevice));
  return block;
}
// NOLINTEND(bugprone-sizeof-expression)

template <typename T> T *upload(const std::vector<T> &values) {
  return copyTo(allocate<T>(values.size()), values);
}

// A sparse matrix and a set of lists both have Count elements, in rows.
void setUp() {
  std::vector<int> order(Count), rowStarts;
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(1));
  Node *pool = allocate<Node>(Count);
  std::vector<Node> nodes(Count);
  std::vector<Node *> firstNodes;
  for (int i = 0; i < Count; ++i) {
    if (i % RowLength == 0) {
      rowStarts.push_back(i);
      firstNodes.push_back(pool + order[i]);
    }
    nodes[order[i]] = {(i + 1) % RowLength ? pool + order[i + 1] : nullptr, 1};
  }
  rowStarts.push_back(Count);
  copyTo(pool, nodes);
  heads = upload(firstNodes);
  starts = upload(rowStarts);
  keys = upload(order);
  input = upload(std::vector<float>(Count, 1));
  output = upload(std::vector<float>(Count, 0));
}

constexpr int Rows = Count / RowLength;
const dim3 Tiles(Side / Tile, Side / Tile), Square(Tile, Tile);

} // namespace

int main(int, char **argv) {
  setUp();
  saxpy<<<1, 1>>>(1, 2, input, output);
  runModes(
      argv,
      {{"none", [] {}},
       {"saxpy", [] { saxpy<<<Blocks, Block>>>(Count, 2, input, output); }},
       {"stencil",
        [] { stencil<<<Tiles, Square>>>(Side, Side, input, output); }},
       {"matrix",
        [] { matrix<<<Tiles, Square>>>(Side, input, input, output); }},
       {"tiled", [] { tiled<<<Tiles, Square>>>(Side, input, input, output); }},
       {"sparse",
        [] { sparse<<<1, Rows>>>(Rows, starts, keys, input, input, output); }},
       {"reduction",
        [] { reduction<<<Blocks, Block>>>(Count, input, output); }},
       {"scan", [] { scan<<<Blocks, Block>>>(Count, input, output); }},
       {"sort", [] { sort<<<Blocks, Block>>>(keys); }},
       {"histogram",
        [] {
          histogram<<<2, Block>>>(Count, keys,
                                  reinterpret_cast<unsigned *>(output));
        }},
       {"bodies",
        [] {
          bodies<<<Bodies / Block, Block>>>(Bodies,
                                            reinterpret_cast<float4 *>(input),
                                            reinterpret_cast<float4 *>(output));
        }},
       {"lists", [] { lists<<<1, Rows>>>(Rows, heads, output); }},
       {"sines", [] { sines<<<Blocks, Block>>>(Count, input, output); }}});
  EXPECT_OK(hipDeviceSynchronize());
}
