#include "check.h"

#include <stdio.h>

#include "base/cpu.h"
#include "base/hash.h"

#define MOST_TESTS 100

Scratch *test_memory;

static struct {
    const char *name;
    void (*run)(void);
} tests[MOST_TESTS];
static int test_count;
static jmp_buf test_exit;
static uint64_t random_count;

void test_register(const char *name, void (*run)(void)) {
    tests[test_count].name = name;
    tests[test_count++].run = run;
}

void test_fail(const char *condition, const char *file, int line) {
    snprintf(failure_message, sizeof failure_message, "%s:%d: %s", file, line, condition);
    longjmp(test_exit, 1);
}

uint64_t test_random(void) {
    return hash_word(hash_word(0, ++random_count), 0);
}

static bool passes(void (*run)(void)) {
    static Scratch memory;
    memory = scratch_in(arena_create(NULL, "test"));
    test_memory = &memory;
    failure_target = &test_exit;
    random_count = 0;
    if (setjmp(test_exit) != 0) {
        arena_destroy(memory.arena);
        return false;
    }
    run();
    arena_destroy(memory.arena);
    return true;
}

int main(void) {
    int failed = 0;
    for (int simd = 0; simd <= 1; simd++) {
        cpu_allow_simd(simd);
        for (int i = 0; i < test_count && cpu_use_avx2 == simd; i++) {
            bool is_ok = passes(tests[i].run);
            printf("%s %s (%s) %s\n", is_ok ? "ok" : "not ok", tests[i].name,
                   simd ? "AVX2" : "portable", is_ok ? "" : failure_message);
            fflush(stdout);
            failed += !is_ok;
        }
    }
    return failed > 0;
}
