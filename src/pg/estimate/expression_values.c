#include "pg/estimate/expression_values.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "pg/estimate/attempt.h"
#include "pg/estimate/formula.h"
#include "pg/estimate/value_numbers.h"

#define PROBES 384
/* A count means little unless this many probes gave a result that another had given. */
#define FEWEST_REPEATS 16
/* A range whose probes all differ is narrowed by this factor, at most so many times. */
#define NARROWING 32
#define MOST_NARROWINGS 4
#define MOST_RESULT_BYTES (1 << 20)

typedef struct Counter {
    TableProfile *table;
    Expr *expr;
    Formula *formula;
    const ColumnProfile **columns; /* for each input of the formula */
    double distinct;
} Counter;

/* The results of one round of probes. */
typedef struct Results {
    ValueNumbers numbers;
    int counts[PROBES];
    int probes, nulls;
} Results;

static Results *new_results(const Counter *counter) {
    Results *results = palloc0(sizeof *results);
    results->numbers =
        value_numbers_for(exprType((Node *)counter->expr), PROBES, CurrentMemoryContext);
    return results;
}

static void probe(const Counter *counter, const NullableDatum *inputs, Results *results) {
    if (results->numbers.bytes > MOST_RESULT_BYTES)
        return;
    NullableDatum result = formula_compute(counter->formula, inputs);
    results->probes++;
    if (result.isnull)
        results->nulls++;
    else
        results->counts[value_number_of(&results->numbers, result.value)]++;
}

/* Adds the results that the probes have missed, by Chao's estimator. Returns 0 if it cannot. */
static double distinct_results(const Results *results) {
    double once = 0, twice = 0, seen = results->numbers.count + (results->nulls > 0);
    for (int i = 0; i < results->numbers.count; i++) {
        once += results->counts[i] == 1;
        twice += results->counts[i] == 2;
    }
    return results->probes - seen >= FEWEST_REPEATS ? seen + once * (once - 1) / (2 * (twice + 1))
                                                    : 0;
}

static double count_over_sample(const Counter *counter) {
    int count = list_length(counter->formula->attributes), rows = PG_INT32_MAX;
    NullableDatum *inputs = palloc(count * sizeof *inputs);
    Results *results = new_results(counter);
    for (int i = 0; i < count; i++)
        rows = Min(rows, counter->columns[i]->sample.row_count);
    int probes = Min(rows, PROBES);
    for (int n = 0; n < probes; n++) {
        int first = n * rows / probes, end = (n + 1) * rows / probes;
        int row = first + (int)(scattered_place(n) * (end - first));
        for (int i = 0; i < count; i++)
            inputs[i] = column_sample_at(&counter->columns[i]->sample, row);
        probe(counter, inputs, results);
    }
    return probes >= counter->table->rows ? results->numbers.count + (results->nulls > 0)
                                          : distinct_results(results);
}

/*
 * Returns the size of a type for which each integer between two values is a value too, or else 0.
 */
static int size_as_integer(Oid type) {
    bool is_integer = type == INT2OID || type == INT4OID || type == INT8OID || type == DATEOID ||
                      type == TIMEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
    return is_integer ? get_typlen(type) : 0;
}

static int64 integer_of(Datum value, int size) {
    return size == 8   ? DatumGetInt64(value)
           : size == 4 ? DatumGetInt32(value)
                       : DatumGetInt16(value);
}

/*
 * Probes the range that the footers give, taking the column to fill it. If the buckets are too
 * many to repeat, it counts those in the middle part of the range, and scales that up.
 */
static double count_over_range(const Counter *counter, int size) {
    const FooterSummary *footers = &counter->columns[0]->footers;
    Int128 first = integer_of(footers->min, size),
           width = integer_of(footers->max, size) - first + 1;
    double scale = 1;
    for (int round = 0; round <= MOST_NARROWINGS && width > 0; round++) {
        Results *results = new_results(counter);
        for (int n = 0; n < PROBES; n++) {
            Int128 offset = (Int128)(scattered_place(n) * (double)width);
            NullableDatum input = {Int64GetDatum((int64)(first + Min(offset, width - 1)))};
            probe(counter, &input, results);
        }
        double distinct = distinct_results(results);
        if (distinct > 0)
            return distinct * scale;
        first += (width - width / NARROWING) / 2;
        width /= NARROWING;
        scale *= NARROWING;
    }
    return 0;
}

static void count_values(void *argument) {
    Counter *counter = argument;
    counter->formula = formula_of(counter->table->root, counter->expr);
    if (!counter->formula)
        return;
    List *attributes = counter->formula->attributes;
    int count = list_length(attributes);
    double most = 1;
    bool is_clustered = false;
    counter->columns = palloc(count * sizeof(ColumnProfile *));
    for (int i = 0; i < count; i++) {
        const ColumnProfile *column = counter->columns[i] =
            table_profile_column(counter->table, (AttrNumber)list_nth_int(attributes, i));
        most *= column->distinct > 0 ? column->distinct + (column->null_share > 0)
                                     : counter->table->rows;
        is_clustered |= column->is_clustered;
    }

    /* A range may owe its width to one stray value, so a sample is better where it is fair. */
    double distinct = is_clustered ? 0 : count_over_sample(counter);
    int size = size_as_integer(
        getBaseType(get_atttype(counter->table->relation, (AttrNumber)linitial_int(attributes))));
    if (distinct == 0 && count == 1 && size > 0 && counter->columns[0]->footers.has_bounds)
        distinct = count_over_range(counter, size);
    counter->distinct = Min(distinct, most);
}

double expression_distinct_values(TableProfile *table, Expr *expr) {
    Counter counter = {table, expr};
    return table->sees_all_rows && attempt(count_values, &counter) ? counter.distinct : 0;
}
