/*
 * The interface of the kernels in this folder, each of which computes one SQL function.
 * pg/expr/function_table.c has the table that says which.
 */
#ifndef ENGINE_FUNCTION_H
#define ENGINE_FUNCTION_H

#include "engine/kernels/arithmetic.h"
#include "engine/kernels/kernel_output.h"

/*
 * A kernel defers a row rather than make longer text than this. All rows of a batch may refer to
 * one huge dictionary entry, and each would get a copy of its own.
 */
#define LONGEST_MADE_TEXT 4096

typedef struct Call {
    ValueType type; /* of the result */
    const Operand *args;
    int arg_count;
    void *setting; /* what translation has prepared for this kernel, such as a parsed format */
} Call;

/*
 * Sets each value of `output`, which already has the flags of the arguments. A flagged argument may
 * hold any value of its form, and the kernel must leave some safe value for it.
 */
typedef void (*FunctionKernel)(KernelOutput *output, const Call *call);

typedef enum FunctionTrait {
    /* With constants for the other arguments, the result rises or falls with the first. */
    IS_MONOTONIC = 1,
    /* It is monotonic but for an error of up to a day, or in a number's sixteenth digit. */
    IS_NEARLY_MONOTONIC = 2,
    /* Computing a row costs more than looking its result up by dictionary code. */
    IS_COSTLY = 4,
    /* A NULL argument need not give NULL, so `output` starts with only the deferred flags. */
    SEES_NULLS = 8,
    /* The result is a part of the first argument's bytes, and lasts as long as those. */
    CUTS_TEXT = 16
} FunctionTrait;

typedef struct Function {
    FunctionKernel kernel;
    unsigned traits;
    void *setting;
} Function;

Vector function_apply(Function function, ValueType type, const Operand *args, int arg_count,
                      uint32_t count, Scratch *scratch);

static inline const int64_t *integers_of(const Call *call, int arg) {
    return call->args[arg].vector.values;
}
static inline const double *reals_of(const Call *call, int arg) {
    return call->args[arg].vector.values;
}
static inline const Bytes *texts_of(const Call *call, int arg) {
    return call->args[arg].vector.values;
}

static inline Int128 exact_of(const Call *call, int arg, uint32_t row) {
    return exact_at(call->args[arg].vector.values, type_form(call->args[arg].type), row);
}

static inline void defer_text(KernelOutput *output, uint32_t row) {
    ((Bytes *)output->result.values)[row] = scalar_placeholder(FORM_BYTES).bytes;
    kernel_output_defer(output, row);
}

/*
 * Returns room for a row's text, which the caller fills. Defers the row instead if it is too long.
 */
static inline uint8_t *make_text(KernelOutput *output, uint32_t row, size_t size) {
    if (RARELY(size > LONGEST_MADE_TEXT)) {
        defer_text(output, row);
        return NULL;
    }
    uint8_t *room = scratch_alloc(output->scratch, size);
    ((Bytes *)output->result.values)[row] = (Bytes){room, size};
    return room;
}

/* Stores an integer or a scaled integer, or defers the row if it is beyond `highest`. */
static inline void put_exact(KernelOutput *output, ValueForm form, uint32_t row, Int128 value,
                             Int128 highest) {
    set_exact(output->result.values, form, row, value);
    if (RARELY(value > highest || value < -highest))
        kernel_output_defer(output, row);
}

#endif
