/*
 * A KernelOutput is the result of a kernel while it is being built, with one position for each of a
 * flat input's. It shares the input's flags until the kernel first flags a position, and only then
 * copies them. So a kernel that defers nothing pays nothing for flags.
 */
#ifndef ENGINE_KERNEL_OUTPUT_H
#define ENGINE_KERNEL_OUTPUT_H

#include "engine/kernels/type.h"

typedef struct KernelOutput {
    Vector result;
    uint32_t count;
    Scratch *scratch;
    bool owns_flags;
} KernelOutput;

/* Starts a result with undefined values. It shares `flags`, which may be NULL. */
static inline KernelOutput kernel_output_allocate(ValueForm form, uint8_t *flags, uint32_t count,
                                                  Scratch *scratch) {
    KernelOutput output = {vector_allocate(form, count, scratch), count, scratch};
    output.result.flags = flags;
    return output;
}

/* Starts a result that shares the values of `input`, for a kernel that only flags some of them. */
static inline KernelOutput kernel_output_over(const Vector *input, uint32_t count,
                                              Scratch *scratch) {
    return (KernelOutput){*input, count, scratch};
}

/* Flags a position, unless it has a flag already: the kernel then saw only a placeholder there. */
static inline void kernel_output_flag(KernelOutput *output, uint32_t position, uint8_t flag) {
    if (vector_flag(&output->result, position))
        return;
    if (!output->owns_flags)
        vector_own_flags(&output->result, output->count, output->scratch);
    output->owns_flags = true;
    output->result.flags[position] = flag;
}

static inline void kernel_output_defer(KernelOutput *output, uint32_t position) {
    kernel_output_flag(output, position, FLAG_DEFERRED);
}

/* Returns whether all values lie in [low, high]. */
bool integers_within(const int64_t *values, uint32_t count, int64_t low, int64_t high);

/* Widens [*lowest, *highest] to cover the values of a flat vector that have no flag. */
void integers_widen_range(const Vector *integers, uint32_t count, int64_t *lowest,
                          int64_t *highest);

/* Returns integers of either width as 64-bit ones, or NULL if some do not fit. */
const int64_t *exact_as_narrow(const void *values, ValueForm form, uint32_t count,
                               Scratch *scratch);

/* Defers the results that lie outside [low, high]. */
void kernel_output_require_range(KernelOutput *output, int64_t low, int64_t high);

/* Sets each result to the input times `factor` plus `shift`, wrapping on overflow. */
void kernel_output_scale(KernelOutput *output, const int64_t *input, int64_t factor, int64_t shift);

/* Returns a vector of `type` that is NULL where `flags` says so, and deferred everywhere else. */
Vector vector_deferred(ValueType type, const uint8_t *flags, uint32_t count, Scratch *scratch);

#endif
