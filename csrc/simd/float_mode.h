#pragma once

#include <cstdint>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace bplda {

// Scope guard that sets this thread to round to nearest, mask all floating-point exceptions and
// flush denormals, which are many times slower than normal numbers. The destructor restores the
// previous state.
class KernelFloatMode {
 public:
  KernelFloatMode() : saved_state_(read_state()) { write_state(kMode); }
  ~KernelFloatMode() { write_state(saved_state_); }
  KernelFloatMode(const KernelFloatMode&) = delete;
  KernelFloatMode& operator=(const KernelFloatMode&) = delete;

 private:
#if defined(__SSE2__)
  static constexpr std::uint64_t kMode = 0x9FC0;  // MXCSR: FTZ, DAZ and every exception masked
  static std::uint64_t read_state() { return _mm_getcsr(); }
  static void write_state(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  // The low 32 bits are FPCR, the control register, and the high 32 bits FPSR, the status flags.
  static constexpr std::uint64_t kMode = 1U << 24;  // FZ
  static std::uint64_t read_state() {
    std::uint64_t mode = 0;
    std::uint64_t flags = 0;
    __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(mode), "=r"(flags) : : "memory");
    return flags << 32U | mode;
  }
  static void write_state(std::uint64_t state) {
    __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1"
                     :
                     : "r"(state & UINT32_MAX), "r"(state >> 32U)
                     : "memory");
  }
#else
  static constexpr std::uint64_t kMode = 0;
  static std::uint64_t read_state() { return 0; }
  static void write_state(std::uint64_t /*mode*/) {}
#endif
  std::uint64_t saved_state_;
};

}  // namespace bplda
