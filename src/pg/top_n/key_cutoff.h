/* Makes the engine's cutoff for one of PostgreSQL's sort keys. */
#ifndef FDW_KEY_CUTOFF_H
#define FDW_KEY_CUTOFF_H

#include "pg/operator/operator.h"

#include "engine/top_n/cutoff.h"
#include "pg/expr/pass.h"

/* Returns true if ranks of such values never contradict the order of the SQL operator. */
bool can_rank(ValueType type, Oid collation, Oid sort_operator);

/* Fills in `cutoff` for the rows of a pass. Returns false when kernels cannot order the key. */
bool cutoff_for_key(Cutoff *cutoff, Pass *pass, Expr *key, Oid sort_operator, NullPlacement nulls,
                    size_t limit);

/* Returns where NULL sorts among the operator's keys. */
static inline NullPlacement null_placement_of(const TopNOperator *plan) {
    if (plan->base.kind == OPERATOR_EXTREMES)
        return NULLS_ARE_IGNORED;
    return plan->nulls_first ? NULLS_COME_FIRST : NULLS_COME_LAST;
}

#endif
