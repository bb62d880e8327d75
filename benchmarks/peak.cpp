// Prints the GFLOP/s of independent float32 multiply-adds on the widest vectors: the peak.
// Usage: peak THREADS ITERATIONS
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif
constexpr int kChains = 12;  // enough to hide the latency, and few enough to stay in registers
using Vector = float __attribute__((vector_size(kLanes * sizeof(float))));

static void run_multiply_adds(long n_iterations) {
  volatile float opaque = 0.5F;
  const Vector factor = Vector{} + opaque;
  Vector sums[kChains];
  for (Vector& sum : sums) sum = Vector{} + opaque;
  for (long iteration = 0; iteration < n_iterations; ++iteration) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  Vector total{};
  for (const Vector& sum : sums) total += sum;
  for (int i = 0; i < kLanes; ++i) opaque = total[i];
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::vector<std::thread> threads(std::strtoul(argv[1], nullptr, 10));
  const long n_iterations = std::strtol(argv[2], nullptr, 10);
  const auto start = std::chrono::steady_clock::now();
  for (std::thread& thread : threads) thread = std::thread(run_multiply_adds, n_iterations);
  for (std::thread& thread : threads) thread.join();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf("%f\n", 2e-9 * kLanes * kChains * n_iterations * threads.size() / seconds.count());
}
