#include "pg/plan/group_keys.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"

#include "pg/plan/derived_columns.h"

static void announce(RelOptInfo *rel, Node *key, double distinct) {
    IndexOptInfo *index = makeNode(IndexOptInfo);
    index->rel = rel;
    index->hypothetical = true;
    index->ncolumns = index->nkeycolumns = 1;
    index->indexkeys = palloc0(sizeof *index->indexkeys);
    index->indexcollations = palloc0(sizeof *index->indexcollations);
    index->opfamily = palloc0(sizeof *index->opfamily);
    index->opcintype = palloc0(sizeof *index->opcintype);
    index->canreturn = palloc0(sizeof *index->canreturn);
    index->indexprs = list_make1(key);
    index->tuples = distinct;
    rel->indexlist = lappend(rel->indexlist, index);
}

void group_keys_announce(PlannerInfo *root, RelOptInfo *rel) {
    List *clauses = list_concat_copy(root->parse->groupClause, root->parse->distinctClause);
    ListCell *cell;
    foreach (cell, clauses) {
        Node *key = get_sortgroupclause_expr(lfirst(cell), root->processed_tlist);
        if (IsA(key, RelabelType))
            key = (Node *)((RelabelType *)key)->arg;
        if (IsA(key, Var) || exprType(key) == BOOLOID ||
            !bms_equal(pull_varnos(root, key), rel->relids) || group_key_values(rel, key) > 0)
            continue;
        double distinct = derived_expression_values(root, rel, key);
        if (distinct > 0)
            announce(rel, key, distinct);
    }
}

double group_key_values(const RelOptInfo *rel, const Node *expr) {
    ListCell *cell;
    foreach (cell, rel ? rel->indexlist : NIL) {
        const IndexOptInfo *index = lfirst(cell);
        if (!OidIsValid(index->indexoid) && index->indexprs &&
            equal(linitial(index->indexprs), expr))
            return index->tuples;
    }
    return 0;
}
