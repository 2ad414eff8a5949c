#include "pg/aggregate/group_output.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"

#include "pg/aggregate/held_results.h"
#include "pg/aggregate/host_numbers.h"
#include "pg/expr/translate.h"
#include "pg/host/host.h"
#include "pg/values/datum.h"

static const NullableDatum NO_VALUE = {.isnull = true};

static NullableDatum present(Datum value) {
    return (NullableDatum){value};
}

static Datum datum_of_stored(ValueType type, const void *stored, bool is_by_value,
                             Scratch *memory) {
    if (type.id == TYPE_OPAQUE)
        return datum_of_image(*(const Bytes *)stored, is_by_value);
    return datum_at(type, &(Vector){.values = (void *)stored}, 0, memory);
}

static NullableDatum key_datum(const GroupColumns *columns, const GroupLayout *layout,
                               const uint8_t *row, int key, Scratch *memory) {
    const GroupColumn *column = &columns->columns[key];
    const uint8_t *stored = row + layout->key_offset[key];
    if (group_key_flag(row, key) == FLAG_NULL)
        return NO_VALUE;
    /* Any other flag marks NaN or an infinity; see special_key() in group_columns.c. */
    if (group_key_flag(row, key))
        return present(numeric_special((NumericClass)load_i64(stored)));
    if (column->accumulator == ABSENT)
        return present(
            datum_of_stored(columns->setup.keys[key]->type, stored, column->is_by_value, memory));
    const Accumulator *first = &columns->setup.accumulators[column->accumulator];
    return present(datum_of_stored(first->argument->type,
                                   row + first->offset + offsetof(PartState, value),
                                   column->is_by_value, memory));
}

static Datum mean_of(Datum sum, int64 count) {
    return DirectFunctionCall2(numeric_div, sum, NumericGetDatum(int64_to_numeric(count)));
}

static NullableDatum exact_sum_datum(const GroupColumns *columns, GroupColumn *column,
                                     const uint8_t *row, bool is_partial) {
    const Accumulator *accumulator = &columns->setup.accumulators[column->accumulator],
                      *of_squares = &columns->setup.accumulators[column->squares];
    const PartState *state = (const PartState *)(row + accumulator->offset);
    Datum sum = exact_result(accumulator, state);
    if (column->shift)
        sum = DirectFunctionCall2(
            numeric_add, sum,
            numeric_write((Int128)column->shift * state->count, 0, palloc(NUMERIC_ROOM)));
    if (!is_partial && column->kind != AGGREGATE_VARIANCE)
        return present(column->kind == AGGREGATE_SUM ? sum : mean_of(sum, state->count));

    Datum squares = column->kind == AGGREGATE_VARIANCE
                        ? exact_result(of_squares, (const PartState *)(row + of_squares->offset))
                        : 0;
    Datum serialised = state_of_exact_sums(&column->functions, state->count, sum, squares);
    return is_partial ? present(serialised) : state_finish(&column->functions, serialised);
}

static Datum duration_sum_datum(const Accumulator *accumulator, AggregateKind kind,
                                const PartState *state, Scratch *memory) {
    bool is_in_days = accumulator->argument->type.is_in_days;
    Int128 total = is_in_days ? state->value.wide / MICROS_PER_DAY : state->value.wide;
    if (is_in_days ? total != (int32)total : total != (int64)total)
        ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
                errmsg("interval out of range"));
    Interval *interval = SCRATCH_ARRAY(memory, Interval, 1);
    *interval = is_in_days ? (Interval){.day = (int32)total} : (Interval){.time = (int64)total};
    Datum sum = IntervalPGetDatum(interval);
    return kind == AGGREGATE_SUM
               ? sum
               : DirectFunctionCall2(interval_div, sum, Float8GetDatum((double)state->count));
}

static NullableDatum aggregate_datum(const GroupColumns *columns, GroupColumn *column,
                                     const uint8_t *row, Scratch *memory) {
    const Accumulator *accumulator = &columns->setup.accumulators[column->accumulator];
    const void *state = row + accumulator->offset;
    const SumState *sum = state;
    bool is_partial = DO_AGGSPLIT_SKIPFINAL(column->call->aggsplit);

    if (accumulator->kind == ACCUMULATE_COUNT)
        return present(Int64GetDatum(load_i64(state)));
    if (accumulator->kind == ACCUMULATE_FLOAT_MEAN || accumulator->kind == ACCUMULATE_MOMENTS)
        return is_partial ? present(state_of_moments(state))
                          : state_finish(&column->functions, state_of_moments(state));
    if (accumulator->kind == ACCUMULATE_SMALL_SUM && column->kind == AGGREGATE_AVERAGE &&
        is_partial)
        return present(state_of_small_sum(sum));
    if (sum->count == 0)
        return NO_VALUE;

    ValueType type = accumulator->argument->type;
    switch (accumulator->kind) {
    case ACCUMULATE_SMALL_SUM:
        return present(column->kind == AGGREGATE_SUM
                           ? Int64GetDatum(sum->integer + column->shift * sum->count)
                           : mean_of(NumericGetDatum(int64_to_numeric(sum->integer)), sum->count));
    case ACCUMULATE_FLOAT_SUM:
        return present(datum_of_stored(type, &sum->real, true, memory));
    case ACCUMULATE_EXACT_SUM:
        return type.id == TYPE_DURATION
                   ? present(duration_sum_datum(accumulator, column->kind, state, memory))
                   : exact_sum_datum(columns, column, row, is_partial);
    default:
        return present(type.id == TYPE_DECIMAL
                           ? exact_result(accumulator, state)
                           : datum_of_stored(type, (const char *)state + offsetof(PartState, value),
                                             false, memory));
    }
}

NullableDatum group_datum(GroupColumns *columns, const GroupLayout *layout, const uint8_t *row,
                          int column, Scratch *memory) {
    GroupColumn *own = &columns->columns[column];
    if (column < layout->key_count)
        return key_datum(columns, layout, row, column, memory);
    return aggregate_holds_values(own->kind) ? held_result(columns, own, row, memory)
                                             : aggregate_datum(columns, own, row, memory);
}

/* Returns whether the result of a call is what its accumulator's state holds. */
static bool needs_no_finishing(const Aggref *call) {
    AggregateKind kind = aggregate_kind_of(call);
    return kind != AGGREGATE_AVERAGE && kind != AGGREGATE_VARIANCE &&
           !aggregate_holds_values(kind) && call->aggtype == get_func_rettype(call->aggfnoid);
}

void group_output_narrow_types(BatchLayout *output, BatchLayout *input, List *keys,
                               List *aggregates) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    Translator translator = translator_for(input, &memory);
    List *columns = list_concat_copy(keys, aggregates);
    for (int i = 0; i < list_length(columns); i++) {
        Expr *value = list_nth(columns, i);
        const Aggref *call = IsA(value, Aggref) ? (Aggref *)value : NULL;
        if (output->types[i].id != TYPE_DECIMAL || (call && !needs_no_finishing(call)))
            continue;
        ValueType type = translate_expr(&translator, call ? aggregate_argument(call) : value)->type;
        if (type_is_exact(type))
            output->types[i] =
                call && aggregate_kind_of(call) == AGGREGATE_SUM ? type_of_exact_sum(type) : type;
    }
    scratch_release(&memory);
}

static bool is_held_as(ValueType held, ValueType wanted) {
    return held.id == wanted.id && held.id != TYPE_OPAQUE && held.precision == wanted.precision &&
           held.scale == wanted.scale && held.is_loose == wanted.is_loose;
}

static GroupResult result_by_set(List *values) {
    int64_t *by_set = palloc(list_length(values) * sizeof *by_set);
    for (int i = 0; i < list_length(values); i++)
        by_set[i] = list_nth_int(values, i);
    return (GroupResult){RESULT_OF_SET, .by_set = by_set};
}

GroupResult *group_output_results(const GroupColumns *columns, List *grouping_values,
                                  const BatchLayout *output) {
    GroupResult *results = palloc0(output->column_count * sizeof *results);
    int first_grouping = output->column_count - list_length(grouping_values);
    for (int i = first_grouping; i < output->column_count; i++)
        results[i] = result_by_set(list_nth(grouping_values, i - first_grouping));
    for (int i = 0; i < first_grouping; i++) {
        const GroupColumn *column = &columns->columns[i];
        if (column->accumulator == ABSENT) {
            if (is_held_as(columns->setup.keys[i]->type, output->types[i]))
                results[i] = (GroupResult){RESULT_OF_KEY, i};
        } else if ((!column->call || needs_no_finishing(column->call)) && !column->shift &&
                   is_held_as(type_of_state(&columns->setup.accumulators[column->accumulator]),
                              output->types[i])) {
            results[i] = (GroupResult){RESULT_OF_STATE, column->accumulator};
        }
    }
    return results;
}
