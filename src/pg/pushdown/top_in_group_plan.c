#include "pg/pushdown/top_in_group_plan.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "parser/parse_coerce.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/selfuncs.h"

#include "engine/aggregate/group_table.h"
#include "pg/aggregate/aggregate_catalog.h"
#include "pg/expr/translate_call.h"
#include "pg/host/settings.h"
#include "pg/operator/operator_codec.h"
#include "pg/plan/costs.h"
#include "pg/pushdown/child_paths.h"
#include "pg/syntax/column_positions.h"
#include "pg/top_n/key_cutoff.h"

/* A group's best ranks are kept in order, so each better row costs more the higher the limit is. */
#define HIGHEST_LIMIT 10000
/* A limit whose value the planner does not know is taken to be this. */
#define LIKELY_LIMIT 10

/* Which rows a query wants of each group. */
typedef struct Wanted {
    List *groups, *order; /* of SortGroupClause */
    Expr *limit;
    Oid numbering; /* the window function that the limit is on */
} Wanted;

static Plan *create_plan_node(PlannerInfo *root, RelOptInfo *rel, CustomPath *path,
                              List *target_list, List *quals, List *children) {
    Operator child = {OPERATOR_CHILD};
    return operators_to_custom_plan(operator_over(&child, linitial(path->custom_private)),
                                    target_list, path, children);
}

/* Returns a reference to the column of `target` that a clause names, or NULL. */
static Expr *column_named(const PathTarget *target, const SortGroupClause *clause) {
    for (int i = 0; target->sortgrouprefs && i < list_length(target->exprs); i++)
        if (target->sortgrouprefs[i] == clause->tleSortGroupRef)
            return column_at(i + 1, list_nth(target->exprs, i));
    return NULL;
}

static bool can_store(List *columns) {
    ListCell *cell;
    foreach (cell, columns)
        if (exprType(lfirst(cell)) == RECORDOID)
            return false;
    return !contain_volatile_functions((Node *)columns) && !contain_subplans((Node *)columns) &&
           !expression_returns_set((Node *)columns);
}

/* Returns NULL if kernels cannot group or rank by the keys. */
static TopInGroupOperator *operator_for(const Wanted *wanted, const PathTarget *target) {
    const ValueType *types = types_of_columns(target->exprs);
    TopInGroupOperator *top = palloc(sizeof *top);
    ListCell *cell;
    *top = (TopInGroupOperator){
        {{OPERATOR_TOP_IN_GROUP},
         .limits = list_make2(wanted->limit, makeNullConst(INT8OID, -1, InvalidOid))},
        target->exprs,
        .counts_ties_once = wanted->numbering == F_DENSE_RANK_};
    /* From PostgreSQL 18 on, EXPLAIN can name a window function only in its own node. */
    if (!can_store(target->exprs) || contain_window_function((Node *)target->exprs) ||
        list_length(wanted->groups) > MOST_GROUP_KEYS)
        return NULL;
    foreach (cell, wanted->groups) {
        Expr *key = column_named(target, lfirst(cell));
        if (!key || !can_group_by(key, lfirst_node(SortGroupClause, cell)->eqop, types))
            return NULL;
        top->group_keys = lappend(top->group_keys, key);
    }
    /* Without an order, all rows of a group have the same rank(). */
    if (!wanted->order)
        return wanted->numbering == F_ROW_NUMBER ? top : NULL;

    const SortGroupClause *order = linitial(wanted->order);
    const Var *key = (Var *)column_named(target, order);
    if (!key || !can_rank(types[key->varattno - 1], key->varcollid, order->sortop))
        return NULL;
    top->base.keys = list_make1((Var *)key);
    top->base.sort_operators = list_make1_oid(order->sortop);
    top->base.nulls_first = order->nulls_first;
    return top;
}

static Path *input_of_sort(Path *path) {
    for (;;) {
        if (IsA(path, SortPath) || IsA(path, IncrementalSortPath))
            path = ((SortPath *)path)->subpath;
        else if (IsA(path, GatherMergePath))
            path = ((GatherMergePath *)path)->subpath;
        else if (IsA(path, GatherPath))
            path = ((GatherPath *)path)->subpath;
        else
            return path;
    }
}

static ChildPath cheapest_with(List *paths, const PathTarget *target) {
    ChildPath cheapest = {NULL};
    ListCell *cell;
    foreach (cell, paths) {
        ChildPath child = child_path_of(lfirst(cell));
        if (!child.path->param_info && equal(child.path->pathtarget->exprs, target->exprs) &&
            (!cheapest.path || child.cost < cheapest.cost))
            cheapest = child;
    }
    return cheapest;
}

static double count_rows_kept(PlannerInfo *root, const Wanted *wanted, double input_rows) {
    List *keys = get_sortgrouplist_exprs(wanted->groups, root->processed_tlist);
    const Const *limit = (Const *)wanted->limit;
    return (keys ? estimate_num_groups(root, keys, input_rows, NULL, NULL) : 1) *
           (IsA(limit, Const) ? (double)Max(DatumGetInt64(limit->constvalue), 1) : LIKELY_LIMIT);
}

static Path *path_over(PlannerInfo *root, RelOptInfo *rel, TopInGroupOperator *top,
                       PathTarget *target, ChildPath child, int workers, double kept_rows) {
    static const CustomPathMethods methods = {TOP_N_NODE_NAME, create_plan_node};
    Cost cost = child.cost + child.path->rows * cpu_operator_cost * KERNEL_COST_SHARE *
                                 (1 + list_length(top->group_keys) + list_length(target->exprs));
    Path *path = new_custom_path(&methods, rel, target, list_make1(child.path), top, workers,
                                 Min(kept_rows, child.path->rows), cost, cost);
    double rows = path->rows * (workers > 0 ? parallel_divisor(workers) : 1);
    return workers > 0 ? &create_gather_path(root, rel, path, target, NULL, &rows)->path : path;
}

/*
 * Replaces `*sorted`, the input of `consumer`, with a sort of fewer rows, and brings the consumer's
 * figures into line. Returns false if it cannot.
 */
static bool thin_input(PlannerInfo *root, Path *consumer, Path **sorted, const Wanted *wanted) {
    const Path *old = *sorted, *input = input_of_sort(*sorted);
    const Const *limit = (Const *)wanted->limit;
    TopInGroupOperator *top = operator_for(wanted, old->pathtarget);
    if (!top || input == old ||
        (IsA(limit, Const) &&
         (limit->constisnull || DatumGetInt64(limit->constvalue) > HIGHEST_LIMIT)))
        return false;

    /* The relation of a lower window also has the consumer among its paths. */
    bool has_choice = input->parent != consumer->parent;
    ChildPath serial =
                  cheapest_with(has_choice ? input->parent->pathlist : list_make1((Path *)input),
                                old->pathtarget),
              partial = cheapest_with(has_choice ? input->parent->partial_pathlist : NIL,
                                      old->pathtarget);
    if (!serial.path)
        return false;
    double kept = count_rows_kept(root, wanted, old->rows);
    Path *best = path_over(root, consumer->parent, top, old->pathtarget, serial, 0, kept);
    Path *gathered = partial.path ? path_over(root, consumer->parent, top, old->pathtarget, partial,
                                              partial.path->parallel_workers, kept)
                                  : best;
    best = compare_path_costs(gathered, best, TOTAL_COST) < 0 ? gathered : best;

    *sorted = &create_sort_path(root, consumer->parent, best, old->pathkeys, -1)->path;
    consumer->total_cost = (*sorted)->total_cost +
                           (consumer->total_cost - old->total_cost) * (*sorted)->rows / old->rows;
    consumer->startup_cost = (*sorted)->startup_cost;
    consumer->rows = Min(consumer->rows, (*sorted)->rows);
    consumer->parallel_safe = false;
    return true;
}

#define COPY_OF(type, path) ((type *)memcpy(palloc(sizeof(type)), (path), sizeof(type)))

static Expr *bigint_of(int64 value) {
    return (Expr *)makeConst(INT8OID, -1, InvalidOid, sizeof value, Int64GetDatum(value), false,
                             true);
}

void top_in_group_for_distinct(PlannerInfo *root, RelOptInfo *output) {
    Wanted wanted = {root->parse->distinctClause, NIL, bigint_of(1), F_ROW_NUMBER};
    ListCell *cell;
    if (!settings.enable_topn || !output->pathlist ||
        !IsA(linitial(output->pathlist), UpperUniquePath))
        return;
    foreach (cell, root->parse->sortClause)
        if (!get_sortgroupref_clause_noerr(lfirst_node(SortGroupClause, cell)->tleSortGroupRef,
                                           wanted.groups))
            wanted.order = lappend(wanted.order, lfirst(cell));
    UpperUniquePath *unique = COPY_OF(UpperUniquePath, linitial(output->pathlist));
    if (thin_input(root, &unique->path, &unique->subpath, &wanted))
        add_path(output, &unique->path);
}

static bool is_numbering(Oid function) {
    return function == F_ROW_NUMBER || function == F_RANK_ || function == F_DENSE_RANK_;
}

/* Any other function would see that rows are missing. */
static bool uses_window_otherwise(Node *node, void *window) {
    if (node && IsA(node, WindowFunc) &&
        ((WindowFunc *)node)->winref == ((WindowClause *)window)->winref)
        return !is_numbering(((WindowFunc *)node)->winfnoid);
    return node && expression_tree_walker(node, uses_window_otherwise, window);
}

/* A qual of the subquery's relation names the function by its column. */
static const WindowFunc *as_function_of(const WindowClause *window, const RelOptInfo *rel,
                                        Node *operand) {
    if (IsA(operand, Var) && ((Var *)operand)->varattno > 0)
        operand =
            (Node *)get_tle_by_resno(rel->subroot->parse->targetList, ((Var *)operand)->varattno)
                ->expr;
    return IsA(operand, WindowFunc) && ((WindowFunc *)operand)->winref == window->winref
               ? (WindowFunc *)operand
               : NULL;
}

/* Returns true if the qual keeps a function of the window at or below some value. */
static bool read_limit(const WindowClause *window, const RelOptInfo *rel, const OpExpr *qual,
                       Wanted *wanted) {
    if (!IsA(qual, OpExpr) || list_length(qual->args) != 2)
        return false;
    Node *left = linitial(qual->args), *right = lsecond(qual->args);
    bool is_commuted = IsA(left, Const) || IsA(left, Param);
    Node *limit = is_commuted ? left : right;
    Comparison comparison = comparison_of_operator(qual->opno);
    Oid type = exprType(limit);
    if (!comparison || (comparison & (is_commuted ? COMPARE_LESS : COMPARE_GREATER)) ||
        (type != INT2OID && type != INT4OID && type != INT8OID) ||
        !(IsA(limit, Const) || (IsA(limit, Param) && ((Param *)limit)->paramkind == PARAM_EXTERN)))
        return false;
    const WindowFunc *function = as_function_of(window, rel, is_commuted ? right : left);
    if (!function)
        return false;
    wanted->numbering = function->winfnoid;
    wanted->limit = (Expr *)eval_const_expressions(
        NULL, coerce_to_target_type(NULL, limit, type, INT8OID, -1, COERCION_IMPLICIT,
                                    COERCE_IMPLICIT_CAST, -1));
    return true;
}

/* Returns a copy of the window's path that sorts fewer rows, or NULL. */
static Path *thinned_window(const RelOptInfo *rel, const WindowAggPath *path) {
    WindowClause *window = path->winclause;
    Wanted wanted = {window->partitionClause, window->orderClause};
    ListCell *cell;
    if (uses_window_otherwise((Node *)rel->subroot->processed_tlist, window))
        return NULL;
    foreach (cell, list_concat_copy(RUN_CONDITIONS_OF(path),
                                    extract_actual_clauses(rel->baserestrictinfo, false)))
        if (read_limit(window, rel, lfirst(cell), &wanted))
            break;
    WindowAggPath *copy = COPY_OF(WindowAggPath, path);
    return wanted.limit && thin_input(rel->subroot, &copy->path, &copy->subpath, &wanted)
               ? &copy->path
               : NULL;
}

/* Moves the costs of a path by as much as those of its input have changed. */
static void follow_input(Path *path, Path **input, Path *replacement) {
    path->total_cost = replacement->total_cost + (path->total_cost - (*input)->total_cost) *
                                                     replacement->rows / (*input)->rows;
    path->startup_cost = replacement->startup_cost;
    path->rows = Min(path->rows, replacement->rows);
    path->parallel_safe = false;
    *input = replacement;
}

/* A sort or a projection may follow the window. Anything else depends on the rows that we drop. */
static Path *thinned(const RelOptInfo *rel, Path *path) {
    if (IsA(path, WindowAggPath))
        return thinned_window(rel, (WindowAggPath *)path);
    Path **input = NULL;
    if (IsA(path, SubqueryScanPath) && path->parent == rel)
        input = &((SubqueryScanPath *)(path = &COPY_OF(SubqueryScanPath, path)->path))->subpath;
    else if (IsA(path, ProjectionPath) && can_store(path->pathtarget->exprs))
        input = &((ProjectionPath *)(path = &COPY_OF(ProjectionPath, path)->path))->subpath;
    else if (IsA(path, SortPath))
        input = &((SortPath *)(path = &COPY_OF(SortPath, path)->path))->subpath;
    Path *replacement = input ? thinned(rel, *input) : NULL;
    if (replacement)
        follow_input(path, input, replacement);
    return replacement ? path : NULL;
}

void top_in_group_for_window(RelOptInfo *rel) {
    if (!settings.enable_topn || !rel->pathlist ||
        contain_volatile_functions((Node *)rel->subroot->processed_tlist))
        return;
    Path *path = thinned(rel, linitial(rel->pathlist));
    if (!path)
        return;
    rel->rows = Min(rel->rows, path->rows);
    add_path(rel, path);
}
