#include "pg/plan/derived_columns.h"

#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"

#include "pg/estimate/expression_values.h"
#include "pg/plan/parquet_rels.h"
#include "pg/plan/profiled_tables.h"

/* Each partition that is looked at may have to be sampled, so a few stand for all. */
#define MOST_EXAMINED_BRANCHES 4

/* One of the inputs whose rows are appended. */
typedef struct Branch {
    PlannerInfo *root;
    Node *value;
    double rows;
    RelOptInfo *child; /* set if the value is to be counted from the child's profile */
} Branch;

static double rows_of_query(PlannerInfo *root) {
    const Path *path = fetch_upper_rel(root, UPPERREL_FINAL, NULL)->cheapest_total_path;
    return path ? path->rows : 0;
}

/* Returns 0 unless there are statistics for every column that the value is computed from. */
static double values_of(Branch branch) {
    ListCell *cell;
    if (branch.child)
        return derived_expression_values(branch.root, branch.child, branch.value);
    if (branch.rows <= 0 || contain_agg_clause(branch.value) || contain_windowfuncs(branch.value))
        return 0;
    foreach (cell, pull_var_clause(branch.value, PVC_RECURSE_PLACEHOLDERS)) {
        VariableStatData variable;
        bool is_default;
        examine_variable(branch.root, lfirst(cell), 0, &variable);
        get_variable_numdistinct(&variable, &is_default);
        ReleaseVariableStats(variable);
        if (is_default)
            return 0;
    }
    return estimate_num_groups(branch.root, list_make1(branch.value), branch.rows, NULL, NULL);
}

/*
 * The branches are taken to draw on the same values, unless they are known not to. A further one
 * then adds values only as far as its own are seldom repeated.
 */
static double values_of_branches(List *branches, bool are_disjoint) {
    int count = list_length(branches), examined = Min(count, MOST_EXAMINED_BRANCHES);
    double most = 0, added = 0;
    for (int i = 0; i < examined; i++) {
        const Branch *branch = list_nth(branches, i * count / examined);
        double values = values_of(*branch);
        most = Max(most, values);
        added +=
            are_disjoint || IsA(branch->value, Const) ? values : values * values / branch->rows;
    }
    return most > 0 ? most + added / examined * (count - 1) : 0;
}

static List *with_branch(List *branches, Branch branch) {
    return branch.value && branch.rows > 0
               ? lappend(branches, memcpy(palloc(sizeof branch), &branch, sizeof branch))
               : branches;
}

static Node *value_at(const PlannerInfo *root, AttrNumber position) {
    return (Node *)get_tle_by_resno(root->parse->targetList, position)->expr;
}

static double values_in_query(PlannerInfo *root, AttrNumber position) {
    if (!root->parse->setOperations)
        return values_of((Branch){root, value_at(root, position), rows_of_query(root)});
    List *branches = NIL;
    for (int i = 1; i < root->simple_rel_array_size; i++) {
        PlannerInfo *leaf = root->simple_rel_array[i] ? root->simple_rel_array[i]->subroot : NULL;
        if (leaf && !leaf->parse->setOperations)
            branches = with_branch(branches,
                                   (Branch){leaf, value_at(leaf, position), rows_of_query(leaf)});
    }
    return Min(values_of_branches(branches, false), rows_of_query(root));
}

static bool uses_partition_key(const RelOptInfo *rel, Node *expr) {
    return rel->part_scheme && list_member(pull_var_clause(expr, PVC_RECURSE_PLACEHOLDERS),
                                           linitial(rel->partexprs[0]));
}

static double values_in_children(PlannerInfo *root, RelOptInfo *rel, Node *expr) {
    List *branches = NIL;
    ListCell *cell;
    foreach (cell, root->append_rel_list) {
        AppendRelInfo *link = lfirst(cell);
        RelOptInfo *child = root->simple_rel_array[link->child_relid];
        if (link->parent_relid == rel->relid && child)
            branches =
                with_branch(branches, (Branch){root, adjust_appendrel_attrs(root, expr, 1, &link),
                                               child->rows, IsA(expr, Var) ? NULL : child});
    }
    return values_of_branches(branches, uses_partition_key(rel, expr));
}

double derived_expression_values(PlannerInfo *root, RelOptInfo *rel, Node *expr) {
    check_stack_depth();
    if (planner_rt_fetch(rel->relid, root)->inh)
        return values_in_children(root, rel, expr);
    return profile_of_rel(rel) ? expression_distinct_values(profile_of_rel(rel), (Expr *)expr) : 0;
}

static Node *column_of(const RelOptInfo *rel, const RangeTblEntry *entry, AttrNumber attribute) {
    if (entry->rtekind == RTE_SUBQUERY)
        return (Node *)makeVarFromTargetEntry(
            (int)rel->relid, get_tle_by_resno(entry->subquery->targetList, attribute));
    Var *column = makeVar((int)rel->relid, attribute, InvalidOid, -1, InvalidOid, 0);
    get_atttypetypmodcoll(entry->relid, attribute, &column->vartype, &column->vartypmod,
                          &column->varcollid);
    return (Node *)column;
}

double derived_column_values(PlannerInfo *root, RelOptInfo *rel, AttrNumber attribute) {
    const RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
    check_stack_depth();
    if (attribute <= 0 || entry->security_barrier || !first_parquet_table(root, rel))
        return 0;
    if (entry->inh)
        return SearchSysCacheExists3(STATRELATTINH, ObjectIdGetDatum(entry->relid),
                                     Int16GetDatum(attribute), BoolGetDatum(true))
                   ? 0
                   : values_in_children(root, rel, column_of(rel, entry, attribute));
    PlannerInfo *below = rel->subroot ? rel->subroot : subroot_of_cte(root, entry);
    if (!below || below->hasRecursion || below->parse->commandType != CMD_SELECT)
        return 0;
    const Query *query = below->parse;
    bool is_seen_through = rel->subroot && !query->setOperations && !query->groupClause &&
                           !query->groupingSets && !query->distinctClause;
    return is_seen_through ? 0 : values_in_query(below, attribute);
}
