/*
 * The engine has no type for intervals. So an expression that gives one is translated into three
 * integers, as PostgreSQL holds it, for those calls that consume it at once.
 */
#ifndef FDW_INTERVAL_PARTS_H
#define FDW_INTERVAL_PARTS_H

#include "pg/expr/translator.h"

/* A part that is always zero is a null pointer, but one is always set. All are NULL together. */
typedef struct IntervalParts {
    BatchExpr *months, *days, *micros;
    BatchExpr *length; /* may be set where it is known more directly than from the parts */
} IntervalParts;

/* Returns false if the expression has no kernel. */
bool translate_interval(Translator *translator, Expr *expr, IntervalParts *parts);

IntervalParts interval_negated(const ExprBuilder *builder, IntervalParts parts);

/* Returns the microseconds by which PostgreSQL compares intervals, where a month has 30 days. */
BatchExpr *interval_parts_length(const ExprBuilder *builder, IntervalParts parts);

/* Returns an integer times `factor` as a bigint, which is a constant if the integer is. */
BatchExpr *integer_times(const ExprBuilder *builder, BatchExpr *integer, int64_t factor);

#endif
