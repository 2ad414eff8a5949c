#include "pg/pushdown/pushed_aggregation.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/tlist.h"
#include "utils/selfuncs.h"

#include "engine/aggregate/group_table.h"
#include "pg/aggregate/aggregate_catalog.h"
#include "pg/pushdown/child_paths.h"
#include "pg/syntax/column_positions.h"
#include "pg/top_n/top_n_plan.h"

/* These costs are in units of cpu_operator_cost. */
#define COST_OF_CACHE_MISSES 2 /* for a row, if the groups are many */
#define COST_OF_DISTINCT_VALUE 3
#define COST_OF_GROUP 8
#define COST_OF_NUMERIC_MEAN 20
#define COST_OF_NUMERIC_VARIANCE 150
/* This many groups stay in the processor's cache. */
#define CACHED_GROUPS 8192

/* Each set has a table of its own in every process. */
#define MOST_GROUPING_SETS 256

/* Returns the expression in terms of the input's columns, or NULL if the input lacks one. */
static Expr *as_input_sees(const PushedAggregation *pushed, Expr *expr) {
    return pushed->child ? with_column_positions(expr, pushed->child->pathtarget->exprs) : expr;
}

static bool add_key(PushedAggregation *pushed, Expr *key, Oid equality) {
    AggregateOperator *aggregate = &pushed->aggregate;
    Expr *seen = as_input_sees(pushed, key);
    if (list_member(aggregate->keys, key))
        return true;
    /* One key is kept free for the argument of a DISTINCT aggregate. */
    if (!seen || list_length(aggregate->keys) + 1 >= MOST_GROUP_KEYS ||
        !can_group_by(seen, equality, pushed->column_types))
        return false;
    aggregate->keys = lappend(aggregate->keys, key);
    if (pushed->child)
        aggregate->input_keys = lappend(aggregate->input_keys, seen);
    return true;
}

static bool add_aggregate(PushedAggregation *pushed, Aggref *call) {
    AggregateOperator *aggregate = &pushed->aggregate;
    Expr *seen = as_input_sees(pushed, (Expr *)call);
    if (list_member(aggregate->aggregates, call))
        return true;
    if (!seen || !can_aggregate((Aggref *)seen, pushed->column_types))
        return false;
    aggregate->aggregates = lappend(aggregate->aggregates, call);
    if (pushed->child)
        aggregate->input_aggregates = lappend(aggregate->input_aggregates, seen);
    return true;
}

/* Returns the bit of the key that the query's GROUP BY knows by `reference`. */
static int bit_of_key(const PushedAggregation *pushed, Index reference) {
    Expr *key = get_sortgroupref_tle(reference, pushed->target_list)->expr;
    ListCell *cell;
    foreach (cell, pushed->aggregate.keys)
        if (equal(lfirst(cell), key))
            return 1 << foreach_current_index(cell);
    elog(ERROR, "a grouping set has a member that is no key");
}

/* The planner has expanded ROLLUP and CUBE by now, so each set is a list of references. */
static bool add_sets(PushedAggregation *pushed, List *sets) {
    AggregateOperator *aggregate = &pushed->aggregate;
    ListCell *cell, *member;
    if (!sets) {
        aggregate->absent_keys = list_make1_int(0);
        return true;
    }
    /* The nodes above would use a constant itself, and not our column, which may be NULL. */
    foreach (cell, aggregate->keys)
        if (IsA(lfirst(cell), Const) || IsA(lfirst(cell), Param))
            return false;
    foreach (cell, sets) {
        int absent = (int)((1U << list_length(aggregate->keys)) - 1);
        foreach (member, (List *)lfirst(cell))
            absent &= ~bit_of_key(pushed, lfirst_int(member));
        aggregate->absent_keys = lappend_int(aggregate->absent_keys, absent);
    }
    return list_length(sets) <= MOST_GROUPING_SETS;
}

static void add_grouping(PushedAggregation *pushed, GroupingFunc *call) {
    AggregateOperator *aggregate = &pushed->aggregate;
    List *values = NIL;
    ListCell *set, *argument;
    if (list_member(aggregate->groupings, call))
        return;
    foreach (set, aggregate->absent_keys) {
        int value = 0;
        foreach (argument, call->refs)
            value =
                value << 1 | ((lfirst_int(set) & bit_of_key(pushed, lfirst_int(argument))) != 0);
        values = lappend_int(values, value);
    }
    aggregate->groupings = lappend(aggregate->groupings, call);
    aggregate->grouping_values = lappend(aggregate->grouping_values, values);
}

/*
 * Adds the expression's aggregates. Returns true if it has a part that we cannot compute. A column
 * that is not grouped depends on a primary key that is, so it can be one more key.
 */
static bool has_unsupported_part(Node *node, void *context) {
    PushedAggregation *pushed = context;
    if (!node || list_member(pushed->aggregate.keys, node))
        return false;
    if (IsA(node, Aggref))
        return !add_aggregate(pushed, (Aggref *)node);
    if (IsA(node, GroupingFunc)) {
        add_grouping(pushed, (GroupingFunc *)node);
        return false;
    }
    if (IsA(node, Var))
        return !pushed->child || !pushed->aggregate.keys ||
               !add_key(pushed, (Expr *)node, default_equality_of((Expr *)node));
    return IsA(node, PlaceHolderVar) || expression_tree_walker(node, has_unsupported_part, context);
}

const char *aggregation_choose(PushedAggregation *pushed, PlannerInfo *root,
                               UpperRelationKind stage, const RelOptInfo *output,
                               const GroupPathExtraData *extra) {
    const Query *query = root->parse;
    bool is_distinct = stage == UPPERREL_DISTINCT;
    List *target_list = is_distinct ? root->processed_tlist : extra->targetList;
    ListCell *cell;
    pushed->target_list = target_list;
    pushed->target = is_distinct ? root->upper_targets[UPPERREL_DISTINCT] : output->reltarget;
    pushed->aggregate = (AggregateOperator){
        {OPERATOR_AGGREGATE},
        .having = stage == UPPERREL_GROUP_AGG ? (List *)extra->havingQual : NIL};

    foreach (cell, is_distinct ? query->distinctClause : query->groupClause)
        if (!add_key(pushed, (Expr *)get_sortgroupclause_expr(lfirst(cell), target_list),
                     lfirst_node(SortGroupClause, cell)->eqop))
            return "the grouping, since kernels cannot group by one of its keys";
    /*
     * In ROLLUP (1, 2) of one expression, PostgreSQL makes each of its two columns NULL by itself.
     */
    if (!is_distinct && query->groupingSets &&
        list_length(pushed->aggregate.keys) < list_length(query->groupClause))
        return "the grouping, since its grouping sets have one expression as two keys";
    if (!add_sets(pushed, is_distinct ? NIL : query->groupingSets))
        return "the grouping, since it has too many grouping sets, or a constant in one";
    if (has_unsupported_part((Node *)pushed->target->exprs, pushed) ||
        has_unsupported_part((Node *)pushed->aggregate.having, pushed))
        return "the grouping, since kernels cannot compute one of its aggregates";
    foreach (cell, pushed->aggregate.aggregates)
        if (list_length(pushed->aggregate.keys) +
                list_length(aggregate_distinct_fields(lfirst(cell))) >
            MOST_GROUP_KEYS)
            return "the grouping, since it has too many keys";
    if (stage == UPPERREL_GROUP_AGG)
        pushed->top_groups = top_n_for_groups(root, &pushed->aggregate, target_list);
    return NULL;
}

bool aggregation_choose_distinct(PushedAggregation *pushed, PathTarget *target) {
    ListCell *cell;
    pushed->target = target;
    pushed->aggregate = (AggregateOperator){{OPERATOR_AGGREGATE}};
    foreach (cell, target->exprs)
        if (!add_key(pushed, lfirst(cell), default_equality_of(lfirst(cell))))
            return false;
    return target->exprs && add_sets(pushed, NIL);
}

/* Leaves out the keys that the quals equate with a constant, which PostgreSQL would still count. */
static List *varying_keys(const PlannerInfo *root, List *keys) {
    ListCell *cell, *member;
    foreach (cell, root->eq_classes) {
        const EquivalenceClass *equals = lfirst(cell);
        foreach (member, equals->ec_has_const ? equals->ec_members : NIL)
            keys = list_delete(keys, lfirst_node(EquivalenceMember, member)->em_expr);
    }
    return keys;
}

static double count_groups(const AggregateOperator *aggregate, PlannerInfo *root,
                           double input_rows) {
    double groups = 0;
    ListCell *cell;
    foreach (cell, aggregate->absent_keys) {
        List *keys = NIL;
        for (int key = 0; key < list_length(aggregate->keys); key++)
            if (!(lfirst_int(cell) >> key & 1))
                keys = lappend(keys, list_nth(aggregate->keys, key));
        keys = varying_keys(root, keys);
        groups += keys ? estimate_num_groups(root, keys, input_rows, NULL, NULL) : 1;
    }
    return groups;
}

static double cost_of_finishing(const Aggref *call) {
    AggregateKind kind =
        call->aggtype == NUMERICOID ? aggregate_kind_of(call) : AGGREGATE_UNSUPPORTED;
    return kind == AGGREGATE_VARIANCE  ? COST_OF_NUMERIC_VARIANCE
           : kind == AGGREGATE_AVERAGE ? COST_OF_NUMERIC_MEAN
                                       : 0;
}

AggregationEstimate aggregation_estimate(const PushedAggregation *pushed, PlannerInfo *root,
                                         double input_rows, double read_rows) {
    const AggregateOperator *aggregate = &pushed->aggregate;
    double groups = count_groups(aggregate, root, input_rows);
    double rows = groups * clauselist_selectivity(root, aggregate->having, 0, JOIN_INNER, NULL);
    /* TopGroups judges a group by those seen before it, so it passes more than the limit. */
    if (pushed->top_groups && root->limit_tuples > 0)
        rows = Min(rows, 10 * root->limit_tuples);

    QualCost inputs, outputs;
    List *expressions = list_copy(aggregate->keys);
    double of_row = COST_OF_CACHE_MISSES * groups / (groups + CACHED_GROUPS),
           of_group = COST_OF_GROUP;
    ListCell *cell;
    foreach (cell, aggregate->aggregates) {
        const Aggref *call = lfirst(cell);
        if (call->args || call->aggfilter || aggregate->keys)
            expressions =
                lappend(expressions, list_make2(aggregate_argument(call), call->aggfilter));
        of_row += aggregate_is_distinct(call) ? COST_OF_DISTINCT_VALUE : 0;
        of_group += cost_of_finishing(call);
    }
    cost_qual_eval_node(&inputs, (Node *)expressions, root);
    cost_qual_eval(&outputs, aggregate->having, root);
    Cost per_row =
        cpu_operator_cost * of_row +
        KERNEL_COST_SHARE * (inputs.per_tuple + cpu_operator_cost * list_length(expressions));
    return (AggregationEstimate){
        rows, per_row * read_rows + groups * (cpu_operator_cost * of_group + outputs.per_tuple)};
}

void aggregation_add_parallel_path(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *output,
                                   Path *partial, double rows) {
    if (stage == UPPERREL_DISTINCT) {
        add_path(
            output,
            &create_gather_path(root, output, partial, partial->pathtarget, NULL, &rows)->path);
        return;
    }
    /* Each process gives some of the groups, as each gives some rows of a partial scan. */
    add_partial_path(output, partial);
    if (IS_OTHER_REL(output))
        return;
    /*
     * The query's pathkeys may continue with those of an aggregate's argument, by which finished
     * groups cannot be sorted. So hide them while the Gather paths are made.
     */
    List *query_pathkeys = root->query_pathkeys;
    if (root->group_pathkeys)
        root->query_pathkeys = pathkeys_of_group_keys(root);
    generate_useful_gather_paths(root, output, true);
    root->query_pathkeys = query_pathkeys;
}

Operator *aggregation_over(PushedAggregation *pushed, Operator *input) {
    Operator *top = operator_over(input, &pushed->aggregate.base);
    return pushed->top_groups ? operator_over(top, &pushed->top_groups->base) : top;
}
