/*
 * Describes a foreign table, or a function's result type, cut down to the columns that one query
 * uses. It also finds those columns in a file's schema.
 */
#ifndef FDW_TABLE_H
#define FDW_TABLE_H

#include "pg/host/compat.h"

#include "mb/pg_wchar.h"
#include "nodes/execnodes.h"

#include "engine/kernels/conversion.h"
#include "pg/catalog/options.h"
#include "pg/expr/batch_layout.h"
#include "pg/table/omissions.h"
#include "pg/values/sql_cast.h"
#include "storage/remote/store.h"

typedef struct TableColumn {
    AttrNumber attribute;
    const char *name;
    Bytes name_in_file; /* UTF-8 */
    int place_in_file;  /* the option column_index; ABSENT when the name decides */
    bool states_name;   /* the option column_name is set */
    ColumnSource source;
    TimeUnit unit;
    bool refuses_rounding;    /* its type was inferred, so the user has not asked for rounding */
    SqlType declared, base;   /* `base` is the type under any domains */
    bool is_fitted;           /* see table_fit_numerics() */
    bool wants_statistics;    /* footers are to be parsed with this column's statistics */
    const char *similar_name; /* for a hint: the nearest name in a file that lacks the column */
    TimeUnit duration_unit;   /* in the first file that has the column as an Arrow duration */
    List *uses;               /* of FieldUse; NIL if the query needs the whole value */
    bool is_screened;         /* a value that does not fit is dealt with as on_error says */
    ErrorData
        *null_refusal; /* under on_error: what the column's domain says to a NULL, if anything */
    bool has_warned;   /* that its values may not be what the user expects */
} TableColumn;

/*
 * A Table lasts as long as its plan node. One that is made for planning lasts for one look at the
 * files.
 */
typedef struct Table {
    BatchLayout layout;
    MemoryContext context;
    Oid relation; /* invalid for a function's result */
    TableOptions options;
    Store *store;
    TableColumn *columns; /* for each column of the layout; a field has a copy of its column's */
    int attribute_count;  /* of the columns that are not fields */
    CastCache casts;
    Omissions omissions;
    /* These are for snapshot_columns.h. Set the first to NULL when a column's type changes. */
    const struct TableSnapshot *matched_snapshot;
    struct SnapshotColumn *snapshot_columns;

    int columns_with_statistics; /* how many have `wants_statistics` set; it never falls */
    bool has_several_files;
    bool has_bound_file; /* file_bind() has seen a file with rows */
    bool *was_found;     /* for each column, whether some file or its path had it */
} Table;

/* `attributes` is a list of attribute numbers. `estate` supplies parameters, and may be NULL. */
Table *table_of_relation(Oid relation, Store *store, List *attributes, EState *estate);
Table *table_of_descriptor(TupleDesc descriptor, Store *store);

/*
 * Works like table_of_relation(), for a query. Under on_error 'skip', any column can decide that a
 * row is left out, so those that the query does not use are added after the layout's outputs.
 */
Table *table_for_query(Oid relation, Store *store, List *attributes, EState *estate);

/* Sets the option on_error, before any file is bound. */
void table_set_on_error(Table *table, OnError on_error);

/* Tells whether a column is read only to see if its values fit. */
static inline bool table_only_screens(const Table *table, int column) {
    return column >= table->layout.output_count && column < table->attribute_count;
}

/* Returns the numbers of the attributes that are read when a query uses the given ones. */
List *attributes_to_read(Oid relation, List *used);

/* Returns the numbers of all attributes except dropped and virtual ones. */
List *live_attributes(TupleDesc descriptor);
List *attributes_of(Oid relation);

/* Returns the node of a file's schema that matches the column, or NULL. */
const SchemaNode *table_find_in_file(const TableColumn *column, Schema *schema, const char *file);

static inline Place table_column_place(const TableColumn *column, const char *file) {
    return (Place){file, ABSENT, (const char *)column->name_in_file.data};
}

/*
 * Runs `make`, which makes a value that the column has in all rows of a file. Returns its error if
 * the column is screened, and the value does not fit. Any other error is thrown, with its place.
 */
ErrorData *table_column_try(const TableColumn *column, const char *file, void (*make)(void *),
                            void *argument);

/*
 * A numeric without a modifier may hold any number, but the engine needs a precision and a scale.
 * Any choice gives right answers, since a value that does not fit is deferred, but only that of the
 * files gives fast ones.
 *
 * Planning calls table_fit_numerics() to widen the choice to cover each of a few files. The plan
 * carries the list from table_numeric_fits(), and each process passes it to
 * table_apply_numeric_fits(), so that all of them agree.
 */
void table_fit_numerics(Table *table, Schema *schema, const char *file);
List *table_numeric_fits(const Table *table);
void table_apply_numeric_fits(Table *table, List *fits);

static inline TextRules table_text_rules(const Table *table) {
    return (TextRules){table->options.invalid_text == INVALID_TEXT_REPLACE,
                       table->options.binary_as_text, GetDatabaseEncoding() != PG_UTF8};
}

#endif
