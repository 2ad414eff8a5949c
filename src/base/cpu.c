#include "base/cpu.h"

bool cpu_use_avx2 = false;

void cpu_allow_simd(bool allowed) {
#ifdef CPU_X86
    cpu_use_avx2 = allowed && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                   __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
    (void)allowed;
#endif
}
