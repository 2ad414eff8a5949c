#include "base/utf8.h"

#include "base/cpu.h"

#ifdef CPU_X86
#include <immintrin.h>

/* Returns a bit for each of 32 bytes that is 0 or above 127, which as signed bytes are below 1. */
TARGET_AVX2 ALWAYS_INLINE uint64_t non_ascii_bits(const uint8_t *at) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(_mm256_set1_epi8(1), bytes));
}

TARGET_AVX2 static bool all_ascii_avx2(const Bytes *strings, uint32_t count) {
    uint64_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *at = strings[i].data;
        size_t left = strings[i].size;
        for (; left > 64; left -= 32, at += 32)
            found |= non_ascii_bits(at);
        found |= _bzhi_u64(non_ascii_bits(at) | non_ascii_bits(at + 32) << 32, (unsigned)left);
    }
    return found == 0;
}
#endif

/* Returns nonzero when a byte of the word is 0 or above 127. */
static inline uint64_t non_ascii_in_word(uint64_t word) {
    return (word | (word - 0x0101010101010101)) & 0x8080808080808080;
}

bool utf8_all_ascii(const Bytes *strings, uint32_t count) {
#ifdef CPU_X86
    if (cpu_use_avx2)
        return all_ascii_avx2(strings, count);
#endif
    uint64_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *at = strings[i].data;
        size_t left = strings[i].size;
        for (; left >= 8; left -= 8, at += 8)
            found |= non_ascii_in_word(load_u64(at));
        uint64_t own_bytes = ((uint64_t)1 << (8 * left)) - 1;
        found |= non_ascii_in_word(load_u64(at) & own_bytes) & own_bytes;
    }
    return found == 0;
}

/* Returns the length of the first character, or minus the length of an invalid sequence. */
static int measure_character(Bytes text) {
    uint8_t lead = text.data[0];
    if (lead < 0x80)
        return lead ? 1 : -1;
    if (lead < 0xc2 || lead > 0xf4)
        return -1;

    /* The second byte's range excludes overlong forms, surrogates and values past U+10FFFF. */
    uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (int i = 1; i < length; i++) {
        if ((size_t)i >= text.size || text.data[i] < low || text.data[i] > high)
            return -i;
        low = 0x80;
        high = 0xbf;
    }
    return length;
}

bool utf8_is_valid(Bytes text) {
    while (text.size) {
        int length =
            text.size >= 8 && !non_ascii_in_word(load_u64(text.data)) ? 8 : measure_character(text);
        if (length < 0)
            return false;
        text = bytes_after(text, (size_t)length);
    }
    return true;
}

Bytes utf8_repair(Bytes text, Scratch *scratch) {
    static const uint8_t replacement[] = {0xef, 0xbf, 0xbd};
    uint8_t *repaired = scratch_alloc(scratch, text.size * sizeof replacement + 1);
    size_t size = 0;
    while (text.size) {
        int length = measure_character(text);
        Bytes piece = length > 0 ? (Bytes){text.data, (size_t)length}
                                 : (Bytes){replacement, sizeof replacement};
        memcpy(repaired + size, piece.data, piece.size);
        size += piece.size;
        text = bytes_after(text, (size_t)(length > 0 ? length : -length));
    }
    repaired[size] = 0;
    return (Bytes){repaired, size};
}

/* Sets the top bit of each byte that continues a character. */
static inline uint64_t continuations_in(uint64_t word) {
    return word & ~(word << 1) & 0x8080808080808080;
}

size_t utf8_length(Bytes text) {
    size_t continuations = 0;
    for (size_t at = 0; at < text.size; at += 8) {
        uint64_t found = continuations_in(load_u64(text.data + at));
        if (!found)
            continue;
        found <<= text.size - at < 8 ? 64 - 8 * (text.size - at) : 0;
        continuations += (found >> 7) * 0x0101010101010101 >> 56;
    }
    return text.size - continuations;
}

size_t utf8_size_of_first(Bytes text, int64_t count) {
    size_t size = 0;
    for (;
         count >= 8 && size + 8 <= text.size && !(load_u64(text.data + size) & 0x8080808080808080);
         count -= 8)
        size += 8;
    for (; count > 0 && size < text.size; count--)
        do
            size++;
        while (size < text.size && utf8_is_continuation(text.data[size]));
    return size;
}

size_t utf8_size_of_last(Bytes text, int64_t count) {
    size_t start = text.size;
    while (count > 0 && start > 0)
        count -= !utf8_is_continuation(text.data[--start]);
    return text.size - start;
}
