/* Has PostgreSQL cast single values, applying the target's type modifier and domain checks. */
#ifndef FDW_SQL_CAST_H
#define FDW_SQL_CAST_H

#include "pg/host/compat.h"

#include "nodes/execnodes.h"

#include "pg/values/types.h"

typedef struct SqlCast {
    SqlType from, to;
    bool exists;
    bool keeps_nulls; /* NULL comes out exactly when NULL goes in */
    Expr *expression; /* NULL when there is nothing to do */
    ExprState *state;
    struct CastCache *cache;
} SqlCast;

/* Keeps the casts that have been looked up, since a table's files mostly need the same few. */
typedef struct CastCache {
    MemoryContext context;
    ExprContext *evaluation;
    List *casts;
    bool runs_user_code; /* some cast does, so catching its error takes a subtransaction */
} CastCache;

/* Never returns NULL. When there is no such cast, the result's `exists` is false. */
SqlCast *sql_cast_find(CastCache *cache, SqlType from, SqlType to);

/* Casts a value; `*is_null` is both read and set. The result is in the current memory context. */
Datum sql_cast_apply(SqlCast *cast, Datum value, bool *is_null);

/* Fails unless a cast to a number or a date has kept the whole value. */
void sql_cast_require_unrounded(const SqlCast *cast, Datum input, Datum result);

/* Tells whether the type is a domain with constraints, which must see every value, even NULL. */
bool type_has_constraints(Oid type);

#endif
