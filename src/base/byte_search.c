#include "base/byte_search.h"

#include "base/cpu.h"

#ifdef CPU_X86
#include <immintrin.h>

/* A longer needle could make the search below take quadratic time, which memmem() avoids. */
#define LONGEST_QUICK_NEEDLE 256

/*
 * Tries 32 places at once, and compares in full only where both the first and the last byte agree.
 */
TARGET_AVX2 static size_t find_avx2(Bytes text, Bytes needle) {
    __m256i first = _mm256_set1_epi8((char)needle.data[0]),
            last = _mm256_set1_epi8((char)needle.data[needle.size - 1]);
    size_t starts = text.size - needle.size + 1;
    for (size_t base = 0; base < starts; base += 32) {
        __m256i heads = _mm256_loadu_si256((const __m256i *)(text.data + base));
        __m256i tails = _mm256_loadu_si256((const __m256i *)(text.data + base + needle.size - 1));
        uint32_t hits = (uint32_t)_mm256_movemask_epi8(
            _mm256_and_si256(_mm256_cmpeq_epi8(heads, first), _mm256_cmpeq_epi8(tails, last)));
        for (hits = _bzhi_u32(hits, (unsigned)LESSER(starts - base, 32)); hits; hits &= hits - 1) {
            size_t at = base + (size_t)__builtin_ctz(hits);
            if (needle.size <= 2 || memcmp(text.data + at, needle.data, needle.size) == 0)
                return at;
        }
    }
    return NO_MATCH;
}
#endif

size_t bytes_find(Bytes text, Bytes needle) {
    if (needle.size > text.size)
        return NO_MATCH;
#ifdef CPU_X86
    if (cpu_use_avx2 && needle.size <= LONGEST_QUICK_NEEDLE)
        return find_avx2(text, needle);
#endif
    const uint8_t *found = memmem(text.data, text.size, needle.data, needle.size);
    return found ? (size_t)(found - text.data) : NO_MATCH;
}
