/*
 * A small test runner. Each test runs with the portable kernels, and with AVX2 where there is one.
 */
#ifndef UNIT_CHECK_H
#define UNIT_CHECK_H

#include <setjmp.h>

#include "base/scratch.h"

/* Released after each test. */
extern Scratch *test_memory;

/* Where host_fail() jumps to, with the failure plus 1; and what it said. */
extern jmp_buf *failure_target;
extern char failure_message[256];

/* When this is positive, host_poll() counts it down, and fails at 0. */
extern int polls_before_cancel;

void test_register(const char *name, void (*run)(void));
_Noreturn void test_fail(const char *condition, const char *file, int line);

/* The same sequence in each test. */
uint64_t test_random(void);

#define TEST(name)                                                   \
    static void name(void);                                          \
    __attribute__((constructor)) static void register_##name(void) { \
        test_register(#name, name);                                  \
    }                                                                \
    static void name(void)

#define CHECK(condition) ((condition) ? (void)0 : test_fail(#condition, __FILE__, __LINE__))

#endif
