#include "engine/aggregate/accumulator.h"

#include <math.h>

#include "engine/kernels/kernel_output.h"

/* See find_subtotals(). */
#define FEW_GROUPS 64
#define LANES 4

/* While a value and the sum stay below this, the squares in add_to_moments() cannot overflow. */
#define HARMLESS_FLOAT 1e135

static bool has_remainder(const Accumulator *accumulator) {
    return accumulator->kind == ACCUMULATE_EXACT_SUM ||
           (accumulator->kind != ACCUMULATE_FIRST &&
            accumulator->argument->type.id == TYPE_DECIMAL);
}

void accumulator_place(Accumulator *accumulator, GroupLayout *layout) {
    size_t offset = accumulator->offset = layout->row_size;
    switch (accumulator->kind) {
    case ACCUMULATE_COUNT:
        layout->row_size += sizeof(int64_t);
        return;
    case ACCUMULATE_SMALL_SUM:
    case ACCUMULATE_FLOAT_SUM:
        layout->row_size += sizeof(SumState);
        return;
    case ACCUMULATE_FLOAT_MEAN:
    case ACCUMULATE_MOMENTS:
        layout->row_size += sizeof(MomentState);
        return;
    default:
        break;
    }
    ValueForm form = type_form(accumulator->argument->type);
    layout->row_size += has_remainder(accumulator) ? sizeof(PartState)
                                                   : offsetof(PartState, value) + form_width(form);
    if (has_remainder(accumulator))
        *BUFFER_PUSH(&layout->string_offsets, size_t) = offset + offsetof(PartState, remainder);
    if (form == FORM_BYTES)
        *BUFFER_PUSH(&layout->string_offsets, size_t) = offset + offsetof(PartState, value);
}

/* Runs the statement for each row `i`, with `state` pointing at its group's state. */
#define FOR_EACH_STATE(type, ...)                                                      \
    do {                                                                               \
        uint8_t *first_state = targets.table->rows.data + accumulator->offset;         \
        size_t row_size = targets.table->layout->row_size, step = !targets.is_single;  \
        for (size_t i = 0; i < targets.count; i++) {                                   \
            type *state = (type *)(first_state + targets.groups[i * step] * row_size); \
            __VA_ARGS__;                                                               \
        }                                                                              \
    } while (0)

/* Works like FOR_EACH_STATE, but keeps the state in registers when all rows have the same group. */
#define UPDATE_STATES(type, ...)                                                    \
    do {                                                                            \
        if (targets.is_single) {                                                    \
            type *stored = state_of(accumulator, targets.table, targets.groups[0]), \
                 held = *stored, *state = &held;                                    \
            for (size_t i = 0; i < targets.count; i++) {                            \
                __VA_ARGS__;                                                        \
            }                                                                       \
            *stored = held;                                                         \
        } else {                                                                    \
            FOR_EACH_STATE(type, __VA_ARGS__);                                      \
        }                                                                           \
    } while (0)

static void *state_of(const Accumulator *accumulator, const GroupTable *table, uint32_t group) {
    return group_row(table, group) + accumulator->offset;
}

ALWAYS_INLINE void add_to_float_sum(const Accumulator *accumulator, bool is_single_precision,
                                    SumState *state, int64_t count, double value) {
    /* The first value is taken as it is, so that a sum of -0 is -0. */
    double sum = state->count ? state->real + value : value;
    if (is_single_precision)
        sum = (float)sum;
    if (RARELY(isinf(sum)) && !isinf(state->real) && !isinf(value))
        accumulator->host->report_float_overflow();
    state->real = sum;
    state->count += count;
}

/* Adds a value by the Youngs-Cramer algorithm, as PostgreSQL's float8_accum() does. */
ALWAYS_INLINE void add_to_moments(const Accumulator *accumulator, MomentState *state,
                                  double value) {
    MomentState next = {state->count + 1, state->sum + value, state->squares};
    if (state->count > 0) {
        double distance = value * next.count - next.sum;
        next.squares += distance * distance / (next.count * state->count);
        if (RARELY(isinf(next.sum) || isinf(next.squares))) {
            if (!isinf(state->sum) && !isinf(value))
                accumulator->host->report_float_overflow();
            next.squares = NAN;
        }
    } else if (!isfinite(value)) {
        next.squares = NAN;
    }
    *state = next;
}

/*
 * A mean does not need `squares`, but PostgreSQL's avg() computes it and fails when it overflows.
 * So it is updated only for values that are large enough to cause that error.
 */
ALWAYS_INLINE void add_to_mean(const Accumulator *accumulator, MomentState *state, double value) {
    if (RARELY(!(fabs(value) + fabs(state->sum) < HARMLESS_FLOAT))) {
        add_to_moments(accumulator, state, value);
        return;
    }
    state->count++;
    state->sum += value;
}

static void merge_moments(const Accumulator *accumulator, MomentState *state,
                          const MomentState *other) {
    if (state->count == 0 || other->count == 0) {
        *state = state->count == 0 ? *other : *state;
        return;
    }
    double count = state->count + other->count,
           distance = state->sum / state->count - other->sum / other->count;
    MomentState merged = {count, state->sum + other->sum,
                          state->squares + other->squares +
                              state->count * other->count * distance * distance / count};
    if ((isinf(merged.sum) && !isinf(state->sum) && !isinf(other->sum)) ||
        (isinf(merged.squares) && !isinf(state->squares) && !isinf(other->squares)))
        accumulator->host->report_float_overflow();
    *state = merged;
}

static void fold_remainder(const Accumulator *accumulator, GroupTable *table, PartState *state,
                           Bytes number) {
    group_table_keep(table, &state->remainder,
                     state->remainder.size
                         ? accumulator->host->fold(accumulator, state->remainder, number)
                         : number);
}

void accumulator_add_remainder(const Accumulator *accumulator, GroupTable *table, uint32_t group,
                               Bytes number) {
    PartState *state = state_of(accumulator, table, group);
    state->count++;
    fold_remainder(accumulator, table, state, number);
}

ALWAYS_INLINE void add_to_exact_sum(const Accumulator *accumulator, GroupTable *table,
                                    PartState *state, Int128 value, int shown_scale) {
    Int128 sum;
    state->shown_scale = GREATER(state->shown_scale, shown_scale);
    state->has_value = true;
    if (RARELY(__builtin_add_overflow(state->value.wide, value, &sum)))
        fold_remainder(accumulator, table, state,
                       accumulator->host->of_scaled(accumulator, value, shown_scale));
    else
        state->value.wide = sum;
}

/* A sum and a count, which the processor adds in one step. */
typedef int64_t Subtotal __attribute__((vector_size(16)));

/*
 * With few groups, each row would wait for the row before to have stored the same state. So this
 * adds the rows up in several lanes, and sets a subtotal for each group. It returns false, and does
 * nothing, if the groups are not few or a subtotal could overflow.
 */
static bool find_subtotals(Targets targets, const int64_t *values, Subtotal *subtotals) {
    uint32_t group_count = targets.table->count;
    Subtotal lanes[FEW_GROUPS][LANES];
    if (targets.is_single || group_count > LESSER(FEW_GROUPS, targets.count / 16) || !values ||
        !integers_within(values, targets.count, INT64_MIN / BATCH_ROWS, INT64_MAX / BATCH_ROWS))
        return false;
    memset(lanes, 0, group_count * sizeof *lanes);
    size_t row = 0;
    for (; row + LANES <= targets.count; row += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[targets.groups[row + lane]][lane] += (Subtotal){values[row + lane], 1};
    for (; row < targets.count; row++)
        lanes[targets.groups[row]][0] += (Subtotal){values[row], 1};
    for (uint32_t group = 0; group < group_count; group++)
        subtotals[group] = lanes[group][0] + lanes[group][1] + lanes[group][2] + lanes[group][3];
    return true;
}

static void add_exact_values(const Accumulator *accumulator, Targets targets, const Vector *values,
                             Scratch *scratch) {
    ValueType type = accumulator->argument->type;
    ValueForm form = type_form(type);
    const int64_t *narrow = values->values;
    Subtotal subtotals[FEW_GROUPS];
    if (!values->scales && targets.table->count <= FEW_GROUPS &&
        find_subtotals(targets, exact_as_narrow(values->values, form, targets.count, scratch),
                       subtotals)) {
        for (uint32_t group = 0; group < targets.table->count; group++) {
            PartState *state = state_of(accumulator, targets.table, group);
            state->count += subtotals[group][1];
            if (subtotals[group][1] > 0)
                add_to_exact_sum(accumulator, targets.table, state, subtotals[group][0],
                                 type.scale);
        }
        return;
    }
    /* A sum of fewer than 2^63 values of 64 bits cannot overflow 128 bits. */
    if (form == FORM_INT && !values->scales) {
        UPDATE_STATES(PartState, state->count++, state->value.wide += narrow[i],
                      state->shown_scale = type.scale, state->has_value = true);
        return;
    }
    FOR_EACH_STATE(PartState, state->count++,
                   add_to_exact_sum(accumulator, targets.table, state,
                                    exact_at(values->values, form, i),
                                    shown_scale(type, values, (uint32_t)i)));
}

/* Stores the value if the state has none, or if it is at least as good a min or max. */
ALWAYS_INLINE void offer_value(const Accumulator *accumulator, GroupTable *table, PartState *state,
                               Scalar value, int shown_scale) {
    ValueForm form = type_form(accumulator->argument->type);
    bool has_parts = has_remainder(accumulator);
    if (has_parts ? state->has_value : state->count > 0) {
        if (accumulator->kind == ACCUMULATE_FIRST)
            return;
        int order = accumulator_compare(accumulator, value, values_get(&state->value, form, 0));
        if (accumulator->kind == ACCUMULATE_MAX ? order < 0 : order > 0)
            return;
    }
    if (form == FORM_BYTES)
        group_table_keep(table, &state->value.bytes, value.bytes);
    else
        values_set(&state->value, form, 0, value);
    if (has_parts) {
        state->shown_scale = shown_scale;
        state->has_value = true;
    }
}

/*
 * Updates a min, max or first value. Of equal values, min and max keep the later, as PostgreSQL
 * does.
 */
static void offer_values(const Accumulator *accumulator, Targets targets, const Vector *values) {
    ValueType type = accumulator->argument->type;
    ValueForm form = type_form(type);
    const int64_t *integers = values->values;
    const double *reals = values->values;
    bool is_max = accumulator->kind == ACCUMULATE_MAX,
         is_plain = accumulator->kind != ACCUMULATE_FIRST && type.id != TYPE_DECIMAL;

    /* These PartStates end after eight bytes of `value`, so they have the layout of a SumState. */
    if (is_plain && form == FORM_INT && is_max)
        UPDATE_STATES(SumState, state->integer = (!state->count++ | (integers[i] > state->integer))
                                                     ? integers[i]
                                                     : state->integer);
    else if (is_plain && form == FORM_INT)
        UPDATE_STATES(SumState, state->integer = (!state->count++ | (integers[i] < state->integer))
                                                     ? integers[i]
                                                     : state->integer);
    else if (is_plain && form == FORM_FLOAT && is_max)
        UPDATE_STATES(SumState, if (!state->count++ || reals[i] >= state->real || isnan(reals[i]))
                                    state->real = reals[i]);
    else if (is_plain && form == FORM_FLOAT)
        UPDATE_STATES(SumState, if (!state->count++ || reals[i] <= state->real ||
                                    isnan(state->real)) state->real = reals[i]);
    else
        FOR_EACH_STATE(PartState,
                       offer_value(accumulator, targets.table, state,
                                   values_get(values->values, form, i),
                                   shown_scale(type, values, (uint32_t)i)),
                       state->count++);
}

void accumulator_add(const Accumulator *accumulator, Targets targets, const Vector *values,
                     Scratch *scratch) {
    const int64_t *integers = values->values;
    const double *reals = values->values;
    if (targets.count == 0)
        return;
    switch (accumulator->kind) {
    case ACCUMULATE_COUNT:
        UPDATE_STATES(int64_t, ++*state);
        break;
    case ACCUMULATE_SMALL_SUM:
        UPDATE_STATES(SumState, state->count++,
                      state->integer = (int64_t)((uint64_t)state->integer + (uint64_t)integers[i]));
        break;
    case ACCUMULATE_FLOAT_SUM:
        if (accumulator->argument->type.id == TYPE_FLOAT4)
            UPDATE_STATES(SumState, add_to_float_sum(accumulator, true, state, 1, reals[i]));
        else
            UPDATE_STATES(SumState, add_to_float_sum(accumulator, false, state, 1, reals[i]));
        break;
    case ACCUMULATE_FLOAT_MEAN:
        UPDATE_STATES(MomentState, add_to_mean(accumulator, state, reals[i]));
        break;
    case ACCUMULATE_MOMENTS:
        UPDATE_STATES(MomentState, add_to_moments(accumulator, state, reals[i]));
        break;
    case ACCUMULATE_EXACT_SUM:
        add_exact_values(accumulator, targets, values, scratch);
        break;
    default:
        offer_values(accumulator, targets, values);
    }
}

static void merge_parts(const Accumulator *accumulator, GroupTable *table, PartState *state,
                        const PartState *other) {
    bool has_parts = has_remainder(accumulator);
    if (has_parts ? other->has_value : other->count > 0) {
        if (accumulator->kind == ACCUMULATE_EXACT_SUM)
            add_to_exact_sum(accumulator, table, state, other->value.wide, other->shown_scale);
        else
            offer_value(accumulator, table, state,
                        values_get(&other->value, type_form(accumulator->argument->type), 0),
                        has_parts ? other->shown_scale : 0);
    }
    if (has_parts && other->remainder.size)
        fold_remainder(accumulator, table, state, other->remainder);
    state->count += other->count;
}

void accumulator_merge(const Accumulator *accumulator, Targets targets, const uint8_t *rows) {
#define OTHER(type) ((const type *)(rows + i * row_size + accumulator->offset))
    switch (accumulator->kind) {
    case ACCUMULATE_COUNT:
        FOR_EACH_STATE(int64_t, *state += *OTHER(int64_t));
        break;
    case ACCUMULATE_SMALL_SUM:
        FOR_EACH_STATE(SumState, state->count += OTHER(SumState)->count,
                       state->integer = (int64_t)((uint64_t)state->integer +
                                                  (uint64_t)OTHER(SumState)->integer));
        break;
    case ACCUMULATE_FLOAT_SUM:
        FOR_EACH_STATE(SumState, if (OTHER(SumState)->count) add_to_float_sum(
                                     accumulator, accumulator->argument->type.id == TYPE_FLOAT4,
                                     state, OTHER(SumState)->count, OTHER(SumState)->real));
        break;
    case ACCUMULATE_FLOAT_MEAN:
    case ACCUMULATE_MOMENTS:
        FOR_EACH_STATE(MomentState, merge_moments(accumulator, state, OTHER(MomentState)));
        break;
    default:
        FOR_EACH_STATE(PartState, merge_parts(accumulator, targets.table, state, OTHER(PartState)));
    }
#undef OTHER
}
