#include "pg/aggregate/held_results.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/sortsupport.h"

#include "engine/aggregate/held_values.h"
#include "pg/values/datum.h"

static const NullableDatum NO_VALUE = {.isnull = true};

/* What one call needs for each of its groups, during one pass. */
typedef struct HeldResult {
    const Accumulator *accumulator;
    Oid type; /* of the argument, with its length and so on */
    int16 length;
    bool by_value;
    char alignment;

    SortSupportData order;   /* of a list */
    NullableDatum fractions; /* of a percentile: one, or an array */
    bool is_descending, interpolates;
} HeldResult;

static HeldResult *prepare(const GroupColumns *columns, const GroupColumn *column) {
    MemoryContext caller = MemoryContextSwitchTo(columns->pass->context);
    const Aggref *call = column->call;
    const Node *argument = (Node *)aggregate_argument(call);
    HeldResult *held = palloc(sizeof *held);
    *held = (HeldResult){&columns->setup.accumulators[column->accumulator], exprType(argument),
                         .order = {.ssup_cxt = CurrentMemoryContext,
                                   .ssup_collation = exprCollation(argument),
                                   .ssup_nulls_first = aggregate_order(call)->nulls_first},
                         .is_descending = aggregate_is_descending(call),
                         .interpolates = column->kind == AGGREGATE_PERCENTILE_CONT};
    get_typlenbyvalalign(held->type, &held->length, &held->by_value, &held->alignment);
    if (held->accumulator->kind == ACCUMULATE_LIST)
        PrepareSortSupportFromOrderingOp(aggregate_order(call)->sortop, &held->order);
    if (call->aggdirectargs) {
        const Const *fractions =
            (Const *)fold_constants(linitial(call->aggdirectargs), ALL_PARAMETERS, REACH_CERTAIN,
                                    columns->pass->input->layout->evaluation);
        /* What could not be folded raises its error here. */
        held->fractions.value =
            ExecEvalExpr(ExecInitExpr((Expr *)fractions, NULL),
                         columns->pass->input->layout->evaluation, &held->fractions.isnull);
    }
    MemoryContextSwitchTo(caller);
    return held;
}

static Datum datum_of_held(const HeldResult *held, Scalar value, Scratch *memory) {
    ValueType type = held->accumulator->argument->type;
    if (type.id == TYPE_OPAQUE)
        return datum_of_image(value.bytes, held->by_value);
    if (type.id == TYPE_DECIMAL && exact_at(&value, type_form(type), 0) == held_not_a_number(type))
        return numeric_special(NUMERIC_NOT_A_NUMBER);
    return datum_at(type, &(Vector){.values = &value}, 0, memory);
}

static void check_fraction(double fraction) {
    if (!(fraction >= 0 && fraction <= 1))
        ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("percentile value %g is not between 0 and 1", fraction));
}

/* The steps are PostgreSQL's, so that the result rounds alike. */
static double interpolated(const HeldResult *held, const RankedState *state, double fraction) {
    int64 count = ranked_values_count(state);
    double place = fraction * (double)(count - 1);
    int64 first = (int64)floor(place), second = (int64)ceil(place);
    Neighbours found = ranked_values_find(held->accumulator->slices, state,
                                          held->is_descending ? count - 1 - second : first);
    if (first == second)
        return float_of_ordered_bits(found.at);
    double from = float_of_ordered_bits(held->is_descending ? found.next : found.at),
           to = float_of_ordered_bits(held->is_descending ? found.at : found.next);
    return from + (place - (double)first) * (to - from);
}

static Datum percentile_at(const HeldResult *held, const RankedState *state, double fraction,
                           Scratch *memory) {
    check_fraction(fraction);
    if (held->interpolates)
        return Float8GetDatum(interpolated(held, state, fraction));
    int64 count = ranked_values_count(state), rank = Max((int64)ceil(fraction * (double)count), 1);
    Scalar value = {ranked_values_find(held->accumulator->slices, state,
                                       held->is_descending ? count - rank : rank - 1)
                        .at};
    if (type_is_float(held->accumulator->argument->type))
        value.real = float_of_ordered_bits(value.integer);
    return datum_of_held(held, value, memory);
}

static Datum array_of_percentiles(const HeldResult *held, const RankedState *state,
                                  Scratch *memory) {
    ArrayType *fractions = DatumGetArrayTypeP(held->fractions.value);
    Datum *elements;
    bool *nulls;
    int count;
    deconstruct_array(fractions, FLOAT8OID, sizeof(float8), true, TYPALIGN_DOUBLE, &elements,
                      &nulls, &count);
    for (int i = 0; i < count; i++)
        if (!nulls[i])
            elements[i] = percentile_at(held, state, DatumGetFloat8(elements[i]), memory);
    return PointerGetDatum(construct_md_array(
        elements, nulls, ARR_NDIM(fractions), ARR_DIMS(fractions), ARR_LBOUND(fractions),
        held->type, held->length, held->by_value, held->alignment));
}

static NullableDatum percentiles_of(const HeldResult *held, const Aggref *call,
                                    const RankedState *state, Scratch *memory) {
    bool is_single = getBaseType(exprType(linitial(call->aggdirectargs))) == FLOAT8OID;
    if (held->fractions.isnull)
        return NO_VALUE;
    /* PostgreSQL checks a single fraction even for a group without values, but not an array. */
    if (is_single)
        check_fraction(DatumGetFloat8(held->fractions.value));
    if (ranked_values_count(state) == 0)
        return NO_VALUE;
    return (NullableDatum){
        is_single ? percentile_at(held, state, DatumGetFloat8(held->fractions.value), memory)
                  : array_of_percentiles(held, state, memory)};
}

static int compare_datums(const void *a, const void *b, void *order) {
    const NullableDatum *first = a, *second = b;
    CHECK_FOR_INTERRUPTS();
    return ApplySortComparator(first->value, first->isnull, second->value, second->isnull, order);
}

static NullableDatum *sorted_datums(HeldResult *held, const ListState *list, Scratch *memory) {
    ValueForm form = type_form(held->accumulator->argument->type);
    NullableDatum *datums = palloc((size_t)list->count * sizeof *datums);
    Vector values = held_values_of_list(list, form, memory);
    for (int64 i = 0; i < list->count; i++)
        datums[i] = values.flags[i]
                        ? NO_VALUE
                        : (NullableDatum){datum_of_held(
                              held, values_get(values.values, form, (size_t)i), memory)};
    qsort_arg(datums, (size_t)list->count, sizeof *datums, compare_datums, &held->order);
    return datums;
}

static void append_string(StringInfo out, Datum string) {
    const struct varlena *stored = PG_DETOAST_DATUM_PACKED(string);
    appendBinaryStringInfo(out, VARDATA_ANY(stored), (int)VARSIZE_ANY_EXHDR(stored));
}

/* This serves text and bytea alike. */
static NullableDatum joined_strings(const NullableDatum *strings, int64 count, const Aggref *call) {
    const Const *delimiter = (Const *)lsecond_node(TargetEntry, call->args)->expr;
    bool is_empty = true;
    StringInfoData out;
    pq_begintypsend(&out);
    for (int64 i = 0; i < count; i++) {
        if (strings[i].isnull)
            continue;
        if (!is_empty && !delimiter->constisnull)
            append_string(&out, delimiter->constvalue);
        append_string(&out, strings[i].value);
        is_empty = false;
    }
    return (NullableDatum){PointerGetDatum(pq_endtypsend(&out)), is_empty};
}

static Datum array_of(const HeldResult *held, const NullableDatum *datums, int64 count) {
    Datum *elements = palloc((size_t)count * sizeof *elements);
    bool *nulls = palloc((size_t)count);
    for (int64 i = 0; i < count; i++) {
        elements[i] = datums[i].value;
        nulls[i] = datums[i].isnull;
    }
    return PointerGetDatum(construct_md_array(elements, nulls, 1, (int[]){(int)count}, (int[]){1},
                                              held->type, held->length, held->by_value,
                                              held->alignment));
}

NullableDatum held_result(const GroupColumns *columns, GroupColumn *column, const uint8_t *row,
                          Scratch *memory) {
    if (!column->held)
        column->held = prepare(columns, column);
    HeldResult *held = column->held;
    const void *state = row + held->accumulator->offset;
    if (held->accumulator->kind == ACCUMULATE_RANKED)
        return percentiles_of(held, column->call, state, memory);
    if (held->accumulator->kind == ACCUMULATE_MODE) {
        const ModeState *mode = state;
        return mode->frequency > 0 ? (NullableDatum){datum_of_held(held, mode->value, memory)}
                                   : NO_VALUE;
    }
    const ListState *list = state;
    if (list->count == 0)
        return NO_VALUE;
    const NullableDatum *datums = sorted_datums(held, list, memory);
    return column->kind == AGGREGATE_STRING ? joined_strings(datums, list->count, column->call)
                                            : (NullableDatum){array_of(held, datums, list->count)};
}
