/*
 * Builds expressions for the translator in pg/expr, bringing operands to a common type as
 * PostgreSQL's SQL operators do. A function returns a null pointer when there is no kernel for the
 * types, or when an argument is a null pointer, so calls can be nested and checked once.
 */
#ifndef ENGINE_EXPR_BUILDER_H
#define ENGINE_EXPR_BUILDER_H

#include "engine/expr/expr.h"

typedef struct ExprBuilder {
    Scratch *memory;
    TimeZone *zone;
    bool names_zone; /* `zone` is one that the query names, and not the session's */
} ExprBuilder;

BatchExpr *build_integer(const ExprBuilder *builder, TypeId type, int64_t value);
BatchExpr *build_float(const ExprBuilder *builder, double value);
BatchExpr *build_null(const ExprBuilder *builder, ValueType type);
BatchExpr *build_cast(const ExprBuilder *builder, BatchExpr *value, ValueType type);

/* `kind` is EXPR_NOT, EXPR_IS_NULL or EXPR_IS_TRUE. */
BatchExpr *build_test(const ExprBuilder *builder, ExprKind kind, BatchExpr *value);
BatchExpr *build_connective(const ExprBuilder *builder, ExprKind kind, BatchExpr *const *args,
                            int count);
BatchExpr *build_comparison(const ExprBuilder *builder, Comparison comparison, BatchExpr *a,
                            BatchExpr *b);

/* The members must be constants. */
BatchExpr *build_in(const ExprBuilder *builder, BatchExpr *value, BatchExpr *const *members,
                    int count);

/* The precision and scale of a decimal result are derived from the operands. */
BatchExpr *build_arithmetic(const ExprBuilder *builder, Operation operation, TypeId result,
                            BatchExpr *a, BatchExpr *b);
BatchExpr *build_choice(const ExprBuilder *builder, BatchExpr *condition, BatchExpr *a,
                        BatchExpr *b);

/*
 * Casts the values in place to one type that changes neither them nor the digits that they show.
 * Returns false if there is none.
 */
bool build_common_type(const ExprBuilder *builder, BatchExpr **values, int count, ValueType *type);

BatchExpr *build_function(const ExprBuilder *builder, Function function, ValueType type,
                          BatchExpr *const *args, int count);

/* `kind` is EXPR_TRUNCATE, or EXPR_EXTRACT, which gives a decimal. */
BatchExpr *build_date_function(const ExprBuilder *builder, ExprKind kind, DateField field,
                               BatchExpr *value);

#endif
