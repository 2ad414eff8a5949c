#include <stdio.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "target.h"

#define MOST_TARGETS 64
/*
 * A few bytes may rightly hold billions of rows. They are cancelled, as a user would cancel them.
 */
#define POLLS_BEFORE_CANCEL 3000

static struct {
    const char *name;
    FuzzTarget *run;
} targets[MOST_TARGETS];
static int target_count;
static FuzzTarget *chosen;

void fuzz_register(const char *name, FuzzTarget *run) {
    targets[target_count].name = name;
    targets[target_count++].run = run;
}

void test_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s\n", file, line, condition);
    abort();
}

uint64_t take_number(Bytes *input, size_t size) {
    uint64_t number = 0;
    size = LESSER(size, input->size);
    memcpy(&number, input->data, size);
    *input = bytes_after(*input, size);
    return number;
}

Bytes take_copy(Bytes *input, size_t size, Arena *arena) {
    size = LESSER(size, input->size);
    Bytes copy = {memcpy(arena_alloc_zeroed(arena, size + SLACK_BYTES), input->data, size), size};
    *input = bytes_after(*input, size);
    return copy;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
    const char *name = getenv("FUZZ_TARGET");
    for (int i = 0; i < target_count; i++) {
        if (!name)
            puts(targets[i].name);
        else if (strcmp(targets[i].name, name) == 0)
            chosen = targets[i].run;
    }
    if (name && !chosen)
        fprintf(stderr, "There is no target \"%s\".\n", name);
    if (!chosen)
        exit(name != NULL);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cpu_allow_simd(size % 2);
    polls_before_cancel = POLLS_BEFORE_CANCEL;
    succeeds(chosen, (Bytes){data, size});
    return 0;
}
