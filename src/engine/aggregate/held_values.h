/*
 * The accumulators that hold on to values, where the others compute with them: those of
 * percentiles, of mode(), and of the lists that string_agg() and array_agg() are made from.
 *
 * They take only decimals of a declared precision, whose one deferred value is NaN. That is held as
 * the scaled integer above the type's highest, so it also sorts last, as it should.
 */
#ifndef ENGINE_HELD_VALUES_H
#define ENGINE_HELD_VALUES_H

#include "engine/aggregate/accumulator.h"

typedef struct ModeState {
    int64_t frequency; /* of `value`; 0 if there is none */
    Scalar value;
} ModeState;

typedef struct ListState {
    int64_t count;
    GrowingBytes entries;
} ListState;

static inline bool accumulator_holds_values(const Accumulator *accumulator) {
    return accumulator->kind >= ACCUMULATE_RANKED;
}

static inline Int128 held_not_a_number(ValueType decimal) {
    return type_highest(decimal) + 1;
}

/* These work like the functions in accumulator.h. */
void held_values_place(Accumulator *accumulator, GroupLayout *layout);
void held_values_merge(const Accumulator *accumulator, Targets targets, const uint8_t *rows);

/*
 * Adds the values of a flat vector. Only a list takes NULLs. A mode takes each value once, with its
 * element of `frequencies`.
 */
void held_values_add(const Accumulator *accumulator, Targets targets, const Vector *values,
                     const int64_t *frequencies);

/* Returns the `count` values of a list, as a flat vector with flags, in no particular order. */
Vector held_values_of_list(const ListState *list, ValueForm form, Scratch *scratch);

#endif
