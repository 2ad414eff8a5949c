/* One libFuzzer program holds every target. The variable FUZZ_TARGET chooses among them. */
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include "../unit/check.h"
#include "../unit/file_scan.h"

typedef void FuzzTarget(Bytes input, Arena *arena);
void fuzz_register(const char *name, FuzzTarget *run);

/* A target may end in host_fail(). Only a crash, a failed CHECK or a hang is a fault. */
#define FUZZ(name)                                                   \
    static void fuzz_##name(Bytes input, Arena *arena);              \
    __attribute__((constructor)) static void register_##name(void) { \
        fuzz_register(#name, fuzz_##name);                           \
    }                                                                \
    static void fuzz_##name(Bytes input, Arena *arena)

/* Consumes a little-endian number, which is cut short at the end of the input. */
uint64_t take_number(Bytes *input, size_t size);

/* Consumes up to `size` bytes, and gives a copy that is followed by zeroed slack. */
Bytes take_copy(Bytes *input, size_t size, Arena *arena);

#endif
