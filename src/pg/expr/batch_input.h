/*
 * A BatchSource as the server's side sees it: batches, and a way to get a Datum for any value in
 * them. Kernels hold most values in a form from which a Datum follows at once. For the others, only
 * whoever produced the batch knows how to make one, and so it supplies the two methods.
 */
#ifndef FDW_BATCH_INPUT_H
#define FDW_BATCH_INPUT_H

#include "engine/batch/batch_source.h"
#include "pg/expr/batch_layout.h"

/* Says how to get the Datums of a column in the current batch. */
typedef struct DatumRule {
    const NullableDatum *constant; /* the Datum of every row; or NULL */
    /* If set, make_datum() must make every value, even a NULL, and not only the deferred ones. */
    bool needs_make_datum;
} DatumRule;

/* A column's Datums for the entries of its current dictionary, each made on first use. */
typedef struct EntryDatums {
    uint64_t dictionary; /* identifies the dictionary, as in a Vector */
    Datum *values;       /* 0 until made, so a zero of a by-value type is made each time */
    Scratch memory;
} EntryDatums;

typedef struct BatchInput BatchInput;
struct BatchInput {
    BatchLayout *layout;
    DatumRule (*rule_for)(BatchInput *input, int column);
    /* Makes one Datum, in `memory` or in the current context. It may raise an error. */
    Datum (*make_datum)(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory);

    BatchSource *source;
    EntryDatums *entry_datums; /* for each column */
    int64_t *values_by_host;   /* a counter for EXPLAIN ANALYZE; may be NULL */
};

/* A rule_for() under which make_datum() makes every value of the opaque type. */
DatumRule rule_by_type(BatchInput *input, int column);

/* Forgets all Datums. New ones are kept in `arena`. */
void batch_input_use_arena(BatchInput *input, Arena *arena);

/*
 * Returns the Datum of one column in one row of the batch, and may raise an error. The Datum is in
 * `memory`, in the current context, or among those remembered for the column's dictionary.
 */
Datum batch_input_datum(BatchInput *input, int column, uint32_t row, bool *is_null,
                        Scratch *memory);

/* Returns the column's remembered Datums, emptied first if they were for another dictionary. */
EntryDatums *batch_input_entry_datums(BatchInput *input, int column, const Vector *vector);

#endif
