/*
 * Checks, repairs and measures UTF-8. A NUL byte counts as invalid, since PostgreSQL cannot store
 * one.
 */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include "base/scratch.h"

/* Returns whether every string holds only the bytes 1 to 127. The strings need slack. */
bool utf8_all_ascii(const Bytes *strings, uint32_t count);

bool utf8_is_valid(Bytes text);

/* Returns a NUL-terminated copy in which U+FFFD stands for each invalid sequence. */
Bytes utf8_repair(Bytes text, Scratch *scratch);

/* Returns the number of characters in valid text, which needs slack. */
size_t utf8_length(Bytes text);

/* These return the bytes that so many characters take, or all if there are fewer. */
size_t utf8_size_of_first(Bytes text, int64_t count);
size_t utf8_size_of_last(Bytes text, int64_t count);

static inline bool utf8_is_continuation(uint8_t byte) {
    return (byte & 0xc0) == 0x80;
}

#endif
