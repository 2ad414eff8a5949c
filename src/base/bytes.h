/*
 * The definitions that all of the core uses: Bytes, which is a view of memory that something else
 * owns, unaligned little-endian loads, varints, and a few macros.
 */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "parquet_fdw needs a 64-bit little-endian machine"
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Buffers and scratch memory end in this many spare bytes, so that wide loads need no tail loop. */
#define SLACK_BYTES 64

/* The host aligns allocations to only 8 bytes, so the compiler must not assume 16 for these. */
typedef __int128 Int128 __attribute__((aligned(8)));
typedef unsigned __int128 UInt128 __attribute__((aligned(8)));

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

static inline Bytes bytes_of_string(const char *text) {
    return (Bytes){(const uint8_t *)text, strlen(text)};
}

static inline Bytes bytes_after(Bytes bytes, size_t skipped) {
    return (Bytes){bytes.data + skipped, bytes.size - skipped};
}

static inline bool bytes_equal(Bytes a, Bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline int bytes_compare(Bytes a, Bytes b) {
    size_t shared = LESSER(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : THREE_WAY(a.size, b.size);
}

static inline bool bytes_start_with(Bytes bytes, Bytes prefix) {
    return bytes.size >= prefix.size && bytes_equal((Bytes){bytes.data, prefix.size}, prefix);
}

/* Drops the white space and the control characters at both ends. */
static inline Bytes bytes_trimmed(Bytes text) {
    while (text.size > 0 && text.data[0] <= ' ')
        text = bytes_after(text, 1);
    while (text.size > 0 && text.data[text.size - 1] <= ' ')
        text.size--;
    return text;
}

static inline bool bytes_end_with(Bytes bytes, Bytes suffix) {
    return bytes.size >= suffix.size &&
           bytes_equal(bytes_after(bytes, bytes.size - suffix.size), suffix);
}

static inline bool bytes_are(Bytes bytes, const char *text) {
    return bytes_equal(bytes, bytes_of_string(text));
}

#define DEFINE_LOAD(name, type)               \
    ALWAYS_INLINE type name(const void *at) { \
        type value;                           \
        memcpy(&value, at, sizeof value);     \
        return value;                         \
    }
DEFINE_LOAD(load_u16, uint16_t)
DEFINE_LOAD(load_u32, uint32_t)
DEFINE_LOAD(load_i32, int32_t)
DEFINE_LOAD(load_u64, uint64_t)
DEFINE_LOAD(load_i64, int64_t)
DEFINE_LOAD(load_float, float)
DEFINE_LOAD(load_double, double)
#undef DEFINE_LOAD

/* Compares as bytes_equal() does, but calls no function for short strings. Both need slack. */
ALWAYS_INLINE bool bytes_equal_with_slack(Bytes a, Bytes b) {
    if (a.size != b.size)
        return false;
    if (a.size < 8)
        return ((load_u64(a.data) ^ load_u64(b.data)) & (((uint64_t)1 << (8 * a.size)) - 1)) == 0;
    return load_u64(a.data + a.size - 8) == load_u64(b.data + a.size - 8) &&
           memcmp(a.data, b.data, a.size - 8) == 0;
}

/*
 * Copies in steps of 32 bytes or more, so it may read and write past `size`. Both sides need slack,
 * and must not overlap.
 */
ALWAYS_INLINE void copy_with_slack(uint8_t *to, const uint8_t *from, size_t size) {
    if (size > 128) {
        memcpy(to, from, size);
        return;
    }
    memcpy(to, from, 32);
    if (size > 32)
        memcpy(to + 32, from + 32, 32);
    if (size > 64)
        memcpy(to + 64, from + 64, 64);
}

/* Reads a ULEB128 number and advances `*at`. Returns false if it runs past `end` or ten bytes. */
ALWAYS_INLINE bool read_varint(const uint8_t **at, const uint8_t *end, uint64_t *value) {
    const uint8_t *next = *at;
    uint64_t result = 0;
    for (int shift = 0; shift < 64 && next < end; shift += 7) {
        uint8_t byte = *next++;
        result |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *at = next;
            *value = result;
            return true;
        }
    }
    return false;
}

static inline int64_t zigzag_decode(uint64_t value) {
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

#endif
