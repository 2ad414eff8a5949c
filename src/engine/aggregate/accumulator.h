/*
 * An accumulator keeps the running state of one aggregate in each group's row. It adds values to
 * the states, and merges states that were built apart. A state of all zeros is an empty one.
 * pg/aggregate turns the finished states into results.
 */
#ifndef ENGINE_ACCUMULATOR_H
#define ENGINE_ACCUMULATOR_H

#include "engine/aggregate/group_table.h"
#include "engine/expr/expr.h"

/* Beside each kind is the type of its state. */
typedef enum AccumulatorKind {
    ACCUMULATE_COUNT,      /* int64_t */
    ACCUMULATE_SMALL_SUM,  /* SumState, of integers of up to 32 bits */
    ACCUMULATE_FLOAT_SUM,  /* SumState */
    ACCUMULATE_FLOAT_MEAN, /* MomentState; see add_to_mean() */
    ACCUMULATE_MOMENTS,    /* MomentState */
    ACCUMULATE_EXACT_SUM,  /* PartState */
    ACCUMULATE_MIN,        /* PartState; only decimals use the members after `value` */
    ACCUMULATE_MAX,
    ACCUMULATE_FIRST, /* as MIN; the first of a group's equal keys, for output */
    /* The functions in held_values.h serve the rest. */
    ACCUMULATE_RANKED, /* RankedState */
    ACCUMULATE_MODE,   /* ModeState */
    ACCUMULATE_LIST    /* ListState */
} AccumulatorKind;

typedef struct SumState {
    int64_t count;
    union {
        int64_t integer;
        double real;
    };
} SumState;

/* As in PostgreSQL, `squares` is the sum of the squared distances from the mean. */
typedef struct MomentState {
    double count, sum, squares;
} MomentState;

/*
 * The state of an exact sum, a min, a max or a first value. A decimal result has two parts. `value`
 * covers the inputs that scaled integers can hold. The host folds the rest, such as NaN or an
 * addend that would overflow, into `remainder`, which is a number in its own format.
 */
typedef struct PartState {
    int64_t count;
    Scalar value;
    Bytes remainder;
    int32_t shown_scale; /* how many digits `value` shows after the point */
    bool has_value;      /* some input has gone into `value` */
} PartState;

typedef struct Accumulator Accumulator;

/*
 * What accumulators need from the host, which is mostly arithmetic on numbers of any size. Such a
 * number is passed as bytes, and a result lasts until the next call. of_row() computes the argument
 * for a row, of_scaled() converts a scaled integer, and fold() gives the sum, the lesser or the
 * greater of two numbers, according to the accumulator's kind.
 */
typedef struct HostNumbers {
    Bytes (*of_row)(const Accumulator *accumulator, uint32_t row);
    Bytes (*of_scaled)(const Accumulator *accumulator, Int128 value, int shown_scale);
    Bytes (*fold)(const Accumulator *accumulator, Bytes a, Bytes b);
    int (*compare_text)(const Accumulator *accumulator, Bytes a, Bytes b);
    void (*report_float_overflow)(void);
} HostNumbers;

struct Accumulator {
    AccumulatorKind kind;
    BatchExpr *argument; /* an EXPR_SETTLED node; NULL for count(*) */
    BatchExpr *filter;   /* the FILTER clause, as an EXPR_SETTLED node; or NULL */
    /* It gets each value once. That includes mode(), which also gets how often the value came. */
    bool is_distinct;
    /* For count(DISTINCT (a, b)), these settled nodes take the place of `argument`. */
    BatchExpr **fields;
    int field_count;
    bool is_descending;        /* the order in which a mode breaks ties */
    struct SliceStore *slices; /* for ranked values */
    uint32_t collation;        /* for the host to compare text by; 0 to compare bytes */
    const HostNumbers *host;
    void *host_context;
    size_t offset; /* of the state in a group's row */
};

/* Makes room for the accumulator's state in a layout, and sets `offset`. */
void accumulator_place(Accumulator *accumulator, GroupLayout *layout);

/* Orders two values of the accumulator's argument, by its collation if it has one. */
static inline int accumulator_compare(const Accumulator *accumulator, Scalar a, Scalar b) {
    return accumulator->collation ? accumulator->host->compare_text(accumulator, a.bytes, b.bytes)
                                  : scalar_compare(type_form(accumulator->argument->type), a, b);
}

/* The groups that `count` rows belong to. With `is_single`, all belong to `groups[0]`. */
typedef struct Targets {
    GroupTable *table;
    const uint32_t *groups;
    bool is_single;
    uint32_t count;
} Targets;

/*
 * Adds each value of a flat vector to its row's group. Flags are ignored, so the caller must have
 * left out NULL and deferred values. A count uses neither the values nor `scratch`.
 */
void accumulator_add(const Accumulator *accumulator, Targets targets, const Vector *values,
                     Scratch *scratch);

/* Adds one number in the host's format to a group's state. */
void accumulator_add_remainder(const Accumulator *accumulator, GroupTable *table, uint32_t group,
                               Bytes number);

/*
 * Merges the states in `rows`, which are consecutive and have the table's layout, into the
 * targets.
 */
void accumulator_merge(const Accumulator *accumulator, Targets targets, const uint8_t *rows);

#endif
