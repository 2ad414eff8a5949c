/*
 * A BatchExpr is an expression tree in the engine's form. The same tree serves pruning (range.h),
 * and filters, sort keys, group keys and aggregates (evaluate.h). pg/expr translates PostgreSQL's
 * expressions into it.
 *
 * Kernels never fail. Where PostgreSQL would raise an error, or where there is no kernel, the row
 * is flagged as deferred, and the host can then compute it from the original expression.
 */
#ifndef ENGINE_EXPR_H
#define ENGINE_EXPR_H

#include "engine/batch/batch.h"
#include "engine/functions/function.h"
#include "engine/kernels/compare.h"
#include "engine/kernels/date_fields.h"
#include "engine/kernels/key_filter.h"
#include "engine/kernels/like.h"
#include "engine/kernels/value_set.h"

typedef enum ExprKind {
    EXPR_COLUMN,
    EXPR_CONSTANT,
    EXPR_UNKNOWN, /* has no kernel, so is deferred; its arguments are the columns it uses */
    EXPR_SETTLED, /* its argument, with deferred rows computed by the host */
    EXPR_CAST,
    EXPR_ARITHMETIC,
    EXPR_TRUNCATE,
    EXPR_EXTRACT,
    EXPR_FUNCTION, /* a SQL function that has a FunctionKernel */
    EXPR_COMPARE,
    EXPR_IN,
    EXPR_IN_LIST, /* whether its first argument, a list, has an element equal to the second */
    EXPR_LIKE,
    EXPR_KEY_WORD,   /* the word by which a join compares its argument */
    EXPR_KEY_FILTER, /* whether its argument may have a partner in a join; never deferred */
    EXPR_IS_NULL,
    EXPR_IS_TRUE,
    EXPR_NOT,
    EXPR_AND,
    EXPR_OR,
    EXPR_CHOOSE /* a condition, the value if it is true, and the value otherwise */
} ExprKind;

/* The original expression, which the host can evaluate one row at a time. */
typedef struct HostExpr HostExpr;
struct HostExpr {
    /*
     * Computes the value for one row of the current batch, and may raise an error. The cell stays
     * deferred when `type` cannot hold the result. A string's bytes are allocated in `memory`.
     */
    Cell (*compute)(HostExpr *host, uint32_t row, ValueType type, Scratch *memory);
    size_t cache_limit; /* the bytes that may go to remembering its results; see result_cache.h */
};

enum { NO_COLUMN = -1, SEVERAL_COLUMNS = -2 };

typedef struct BatchExpr {
    ExprKind kind;
    ValueType type;
    int arg_count;
    struct BatchExpr **args;
    union {
        int column;
        Cell constant;
        bool is_strict; /* EXPR_UNKNOWN: it is NULL whenever one of its columns is */
        HostExpr *host; /* EXPR_SETTLED */
        Operation operation;
        DateField field;
        Function function;
        Comparison comparison;
        ValueSet *set;
        LikePattern *pattern;
        const KeyFilter *key_filter;
    };
    /* A cheaper expression that is true for the same rows, but may be NULL for false; or NULL. */
    struct BatchExpr *truth;
    TimeZone *zone; /* of a cast or a truncation that does not use the session's; or NULL */
    void *origin;   /* the host's expression that this was translated from, or NULL */

    /* Set by expr_create(). */
    int sole_column;  /* the one column that it uses, or NO_COLUMN or SEVERAL_COLUMNS */
    bool has_unknown; /* there is an EXPR_UNKNOWN node in this tree */
    bool is_costly;   /* computing a row costs more than looking its result up by dictionary code */
    bool
        makes_text; /* a kernel in this tree writes bytes, which last only as long as its scratch */

    /* Evaluation keeps `repeated` and `memo` between batches, unless `keeps_nothing` is set. */
    bool keeps_nothing;
    Scratch *memory;
    Vector repeated; /* for a constant: its value, `repeated.entries` times */
    struct EntryMemo *memo;
    struct ResultCache *cache; /* for a settled node */
} BatchExpr;

/* Creates a node, with a copy of `args`. The caller then sets the union's member for `kind`. */
BatchExpr *expr_create(ExprKind kind, ValueType type, BatchExpr *const *args, int arg_count,
                       Scratch *memory);
BatchExpr *expr_column(int column, ValueType type, Scratch *memory);
BatchExpr *expr_constant(Cell cell, ValueType type, Scratch *memory);
BatchExpr *expr_function(Function function, ValueType type, BatchExpr *const *args, int arg_count,
                         Scratch *memory);

/* Returns an expression that may take the place of `expr` where NULL and false mean the same. */
BatchExpr *expr_as_condition(BatchExpr *expr);

bool expr_uses_column(const BatchExpr *expr);

/* Sets `used[c]` for each column c that the expression uses. */
void expr_mark_columns(const BatchExpr *expr, bool *used);

/* Runs the node's kernel on flat arguments. It must not be a column, constant or settled node. */
Vector expr_apply(const BatchExpr *expr, const Vector *args, uint32_t count, TimeZone *zone,
                  Scratch *scratch);

#endif
