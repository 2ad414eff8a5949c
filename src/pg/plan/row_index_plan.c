#include "pg/plan/row_index_plan.h"

#include <math.h>

#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "pg/expr/constant_folding.h"
#include "pg/host/settings.h"
#include "pg/plan/join_keys.h"

bool query_is_rescanned(const PlannerInfo *root) {
    for (root = root->parent_root; root; root = root->parent_root)
        if (root->plan_params || root->hasRecursion)
            return true;
    return false;
}

/* The columns of other tables become parameters only after we have made the plan. */
static bool has_outer_value(Node *node, void *unused) {
    if (node && IsA(node, Param))
        return ((Param *)node)->paramkind == PARAM_EXEC;
    return node && (IsA(node, Var) || expression_tree_walker(node, has_outer_value, NULL));
}

static bool is_key_for(PlannerInfo *root, const RelOptInfo *table, Expr *own, Expr *outer) {
    return bms_equal(pull_varnos(root, (Node *)own), table->relids) && is_pure_computation(own) &&
           !bms_overlap(pull_varnos(root, (Node *)outer), table->relids) &&
           has_outer_value((Node *)outer, NULL);
}

static void add_key(RowIndexOperator *index, PlannerInfo *root, const RelOptInfo *table,
                    const OpExpr *qual) {
    if (!IsA(qual, OpExpr) || list_length(qual->args) != 2 || !is_repeatable((Expr *)qual) ||
        !equality_has_words(qual))
        return;
    JoinKey key = join_key_of(qual);
    for (int own = 0; own < 2; own++) {
        if (!is_key_for(root, table, key.operands[own], key.operands[!own]))
            continue;
        index->keys = lappend(index->keys, key.operands[own]);
        index->values = lappend(index->values, key.operands[!own]);
    }
}

/* A value of any other type could run a user's code, as a cast or a check, for a row never read. */
static bool has_only_built_in_types(const ScanOperator *scan) {
    ListCell *cell;
    foreach (cell, scan->attributes) {
        Oid type = get_atttype(scan->relation, (AttrNumber)lfirst_int(cell));
        if (type >= FirstGenbkiObjectId && !type_is_enum(type))
            return false;
    }
    return true;
}

Operator *with_row_index(PlannerInfo *root, const RelOptInfo *table, const Path *path,
                         ScanOperator *scan, Operator *top) {
    const TablePlanning *planning = table->fdw_private;
    const Survey *survey = &planning->survey;
    if (!settings.enable_subquery_rewrite || path->parallel_aware ||
        !(planning->is_rescanned || path->param_info) || !has_only_built_in_types(scan))
        return top;
    double kept_share =
        1 - (double)scan->planned.row_groups_pruned / Max(scan->planned.row_groups, 1);
    RowIndexOperator *index = palloc(sizeof *index);
    ListCell *cell;
    *index = (RowIndexOperator){
        {OPERATOR_ROW_INDEX},
        .row_groups = (int)Min(ceil(survey->row_groups * kept_share), PG_INT32_MAX),
        .rows_in_row_group = (int)Min(survey->rows / Max(survey->row_groups, 1), PG_INT32_MAX),
        .is_remote = survey->is_remote};
    foreach (cell, scan->quals)
        add_key(index, root, table, lfirst(cell));
    scan->has_row_index = true;
    return operator_over(top, &index->base);
}
