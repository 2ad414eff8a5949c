/* Makes Datums of a declared type from the values of one leaf, flat or nested. */
#ifndef FDW_LEAF_MAKER_H
#define FDW_LEAF_MAKER_H

#include "engine/file/file_batch.h"
#include "pg/values/datum.h"
#include "pg/values/sql_cast.h"

/* What binding a file's columns needs to know. */
typedef struct BindContext {
    Footer *footer;
    Source *source; /* NULL for the schema of a table format */
    TextRules text;
    CastCache *casts;
    Scratch *memory;
    /* These two are options of the column that is being bound. */
    TimeUnit unit;
    bool refuses_rounding;
} BindContext;

/*
 * A value takes two steps. The conversion turns what the file stores into an engine type, and a
 * cast turns that into the declared type. A kernel does the cast where there is one; PostgreSQL
 * does it otherwise, and for the values that the kernel defers.
 */
typedef struct LeafMaker {
    Conversion conversion;
    ValueType type; /* the declared one, in the engine's terms */
    bool has_cast_kernel;
    bool has_constraints; /* the declared type is a domain that must check every value */
    bool refuses_rounding;
    SqlCast *cast; /* never NULL, but the caller must check `exists` */
} LeafMaker;

/* Chooses the conversion and the cast. `base` is `declared` without its domains. */
LeafMaker leaf_maker_for(const BindContext *context, const SchemaNode *leaf, SqlType declared,
                         SqlType base, ValueType type);

/* Chooses only the cast, for values whose conversion is given, such as row numbers. */
LeafMaker leaf_maker_from(const BindContext *context, Conversion conversion, SqlType declared,
                          SqlType base, ValueType type);

/* Returns what the engine needs to do the maker's work with kernels. */
ColumnBinding leaf_maker_binding(const LeafMaker *maker, BindingKind kind, const SchemaNode *node);

/* Returns false if no value can make leaf_maker_make() raise an error. */
bool leaf_maker_may_fail(const LeafMaker *maker);

/* Makes one Datum, in `memory` or the current context. The cast or a domain may raise an error. */
Datum leaf_maker_make(const LeafMaker *maker, const ColumnVectors *vectors, uint32_t position,
                      bool *is_null, Scratch *memory);

/* Works like leaf_maker_make(), for one PLAIN value. One without data is NULL. */
NullableDatum leaf_maker_make_plain(const LeafMaker *maker, Bytes plain, Scratch *memory);

/* Fails for a struct, a list or a map. Call it before using the default of a table format's field.
 */
void require_scalar_default(const SchemaNode *field);

#endif
