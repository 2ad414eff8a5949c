#include "pg/pushdown/unnest_paths.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"

#include "engine/unnest/unnester.h"
#include "pg/expr/constant_folding.h"
#include "pg/operator/operator_codec.h"
#include "pg/plan/costs.h"
#include "pg/plan/qual_order.h"
#include "pg/pushdown/child_paths.h"
#include "pg/pushdown/fragile_paths.h"
#include "pg/syntax/column_positions.h"
#include "pg/syntax/field_tests.h"
#include "pg/values/types.h"

typedef struct UnnestChoice {
    Expr *array;
    Index function; /* in the range table */
    List *filters;
    bool is_left_join;
} UnnestChoice;

/* Returns the array that a relation unnests, if its elements are of a type that kernels hold. */
static Expr *array_unnested_by(PlannerInfo *root, const RelOptInfo *rel) {
    List *functions =
        rel->reloptkind == RELOPT_BASEREL ? planner_rt_fetch(rel->relid, root)->functions : NIL;
    Expr *array = list_length(functions) == 1
                      ? unnested_array((Expr *)linitial_node(RangeTblFunction, functions)->funcexpr)
                      : NULL;
    return array && value_type_of((SqlType){get_element_type(exprType((Node *)array)), -1}).id !=
                        TYPE_OPAQUE
               ? array
               : NULL;
}

/* Returns 0 for a column that neither the child nor the function gives. */
static int origin_of(const UnnestChoice *choice, List *child_columns, const Expr *column) {
    const Var *plain = (const Var *)column;
    if (!IsA(column, Var) || (Index)plain->varno != choice->function)
        return exprType((const Node *)column) == RECORDOID
                   ? 0
                   : position_of_column(child_columns, column);
    return plain->varattno == 1 ? FROM_ELEMENT : plain->varattno == 2 ? FROM_ORDINALITY : 0;
}

static List *with_columns_of(List *columns, List *expressions) {
    ListCell *cell;
    foreach (cell, pull_var_clause((Node *)expressions, PVC_INCLUDE_PLACEHOLDERS))
        if (!position_of_column(columns, lfirst(cell)))
            columns = lappend(columns, lfirst(cell));
    return columns;
}

static Plan *create_plan_node(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
                              List *target_list, List *quals, List *children) {
    const UnnestChoice *choice = linitial(path->custom_private);
    const Path *child = linitial(path->custom_paths);
    UnnestOperator unnest = {{OPERATOR_UNNEST},
                             with_columns_of(NIL, path->path.pathtarget->exprs),
                             .is_left_join = choice->is_left_join};
    ListCell *cell;
    unnest.output_count = list_length(unnest.columns);
    unnest.columns = lappend(with_columns_of(unnest.columns, choice->filters), choice->array);
    unnest.filters = (List *)with_column_positions((Expr *)choice->filters, unnest.columns);
    foreach (cell, unnest.columns)
        unnest.origins =
            lappend_int(unnest.origins, origin_of(choice, child->pathtarget->exprs, lfirst(cell)));
    return operators_to_custom_plan(&unnest.base, target_list, path, children);
}

/* A left join's own clauses would decide which rows get a NULL element, which the node cannot. */
static bool choose_filters(PlannerInfo *root, UnnestChoice *choice, const RelOptInfo *result,
                           const RelOptInfo *inner, List *clauses) {
    ListCell *cell;
    if (choice->is_left_join && inner->baserestrictinfo)
        return false;
    foreach (cell, list_concat(quals_in_order(root, inner->baserestrictinfo),
                               quals_in_order(root, clauses))) {
        const RestrictInfo *clause = lfirst(cell);
        if (clause->pseudoconstant || !is_repeatable(clause->clause) ||
            (choice->is_left_join && !RINFO_IS_PUSHED_DOWN(clause, result->relids)))
            return false;
        choice->filters = lappend(choice->filters, clause->clause);
    }
    return true;
}

static void add_path_over(RelOptInfo *result, const UnnestChoice *choice, ChildPath child,
                          bool is_parallel) {
    static const CustomPathMethods methods = {UNNEST_NODE_NAME, create_plan_node};
    if (!child.path)
        return;
    int workers = is_parallel ? child.path->parallel_workers : 0;
    double rows = result->rows / (is_parallel ? parallel_divisor(workers) : 1);
    Cost own = KERNEL_COST_SHARE * cpu_operator_cost * (rows + child.path->rows) *
               (1 + list_length(choice->filters));
    sturdy_join_add(result, new_custom_path(&methods, result, result->reltarget,
                                            list_make1(child.path), (void *)choice, workers, rows,
                                            child.path->startup_cost, child.cost + own));
}

bool unnest_add_paths(PlannerInfo *root, RelOptInfo *result, RelOptInfo *outer, RelOptInfo *inner,
                      JoinType type, List *clauses) {
    Expr *array = type == JOIN_INNER || type == JOIN_LEFT ? array_unnested_by(root, inner) : NULL;
    if (!array || !position_of_column(outer->reltarget->exprs, array) ||
        !bms_is_empty(result->lateral_relids))
        return false;
    UnnestChoice *choice = palloc(sizeof *choice);
    ListCell *cell;
    *choice = (UnnestChoice){array, inner->relid, .is_left_join = type == JOIN_LEFT};
    if (!choose_filters(root, choice, result, inner, clauses))
        return false;
    foreach (cell, with_columns_of(list_copy(result->reltarget->exprs), choice->filters))
        if (!origin_of(choice, outer->reltarget->exprs, lfirst(cell)))
            return false;
    add_path_over(result, choice, cheapest_child(outer, SERIAL_CHILD), false);
    if (result->consider_parallel)
        add_path_over(result, choice, cheapest_child(outer, PARTIAL_CHILD), true);
    return true;
}
