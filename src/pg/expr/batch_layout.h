/*
 * Says what the columns of a source's batches are in SQL: which attribute of which row type each
 * one holds. It is all that translating and evaluating an expression needs to know of a source.
 */
#ifndef FDW_BATCH_LAYOUT_H
#define FDW_BATCH_LAYOUT_H

#include "pg/host/compat.h"

#include "nodes/execnodes.h"

#include "engine/kernels/time_zone.h"
#include "engine/kernels/type.h"
#include "pg/syntax/field_path.h"
#include "pg/values/types.h"

/*
 * A column of a scan's batches that has a field of a nested column, so that kernels can compute on
 * it. No tuple has it, and PostgreSQL never sees it: a deferred row is settled from the nested
 * column.
 */
typedef struct FieldColumn {
    FieldPath path;
    FieldReading reading;
    SqlType type;
    int column;
} FieldColumn;

typedef struct BatchLayout {
    TupleDesc descriptor;
    int column_count;         /* a batch has only the attributes that the query uses */
    int output_count;         /* how many of the first columns a tuple needs */
    AttrNumber *attributes;   /* for each column */
    ValueType *types;         /* for each column */
    int *column_of_attribute; /* indexed by attribute number - 1; ABSENT for an unused one */
    List *fields;             /* of FieldColumn; they are the last columns, and have no attribute */
    bool takes_new_fields;

    TimeZone zone;
    ExprContext *evaluation;
    TupleTableSlot *row; /* the input of expressions that PostgreSQL evaluates for us */
} BatchLayout;

/* `attributes` is a list of attribute numbers. `estate` supplies parameters, and may be NULL. */
BatchLayout batch_layout_of(TupleDesc descriptor, List *attributes, EState *estate);

/* Works like batch_layout_of(), for the first `count` attributes. */
BatchLayout batch_layout_of_first(TupleDesc descriptor, int count, EState *estate);

/* Returns the column that has the field, which is added if the layout takes new ones; or ABSENT. */
int batch_layout_find_field(BatchLayout *layout, const FieldColumn *field);

/* Adopts the session's time zone. Returns true if that is a change. */
bool batch_layout_follow_time_zone(BatchLayout *layout);

static inline Form_pg_attribute batch_layout_attribute(const BatchLayout *layout, int column) {
    return TupleDescAttr(layout->descriptor, layout->attributes[column] - 1);
}

#endif
