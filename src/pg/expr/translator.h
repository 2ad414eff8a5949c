/* The state of a translation, and the steps that every file that translates uses. */
#ifndef FDW_TRANSLATOR_H
#define FDW_TRANSLATOR_H

#include "engine/expr/expr_builder.h"
#include "pg/expr/batch_layout.h"
#include "pg/syntax/call_parts.h"

typedef struct Translator Translator;

struct Translator {
    BatchLayout *layout;
    ExprBuilder builder;
    /* This is translate_expr(), which the files that it includes need for operands. */
    BatchExpr *(*translate)(Translator *translator, Expr *expr);
    BatchExpr *case_operand;   /* of the CASE x WHEN ... that is being translated */
    const char *obstacle;      /* why the first part that cannot prune does not, for EXPLAIN */
    bool has_unbounded_kernel; /* which computes values, but no bounds */
};

static inline BatchExpr *translate_operand(Translator *translator, Expr *operand) {
    return translator->translate(translator, operand);
}

static inline BatchExpr *translate_argument(Translator *translator, const SqlCall *call,
                                            int index) {
    return translate_operand(translator, list_nth(call->args, index));
}

BatchExpr **translate_operands(Translator *translator, List *operands);

/* Works like build_function(), and notes an obstacle if the function has no bounds. */
BatchExpr *translate_kernel(Translator *translator, Function function, ValueType type,
                            BatchExpr *const *args, int count);

/* Applies the call's kernel to its arguments as they are. */
BatchExpr *translate_plain_call(Translator *translator, const SqlCall *call);

/* Returns NULL when the engine cannot hold the value. */
BatchExpr *translate_constant(Translator *translator, Oid type, Datum value, bool is_null);

/* The obstacle that is noted for a parameter, whose value the planner does not know. */
extern const char RUN_TIME_OBSTACLE[];
/* The obstacle that is noted when there is nothing more particular to say. */
extern const char UNBOUNDED_OBSTACLE[];
extern const char COLLATION_OBSTACLE[];

/* Notes why an expression has no kernel, and returns NULL. */
BatchExpr *translation_obstacle(Translator *translator, const char *obstacle);

#endif
