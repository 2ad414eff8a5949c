#include "pg/plan/join_estimates.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"
#include "utils/selfuncs.h"

#include "pg/plan/profiled_tables.h"

/* An anti join is taken to keep at least this share of its rows. */
#define LEAST_UNMATCHED_SHARE 0.1
/* See expect_rows_in_use(), which applies where less than one part in this many is referred to. */
#define NARROW_USE 4

static EquivalenceMember *member_in(const EquivalenceClass *class, const RelOptInfo *rel) {
    ListCell *cell;
    foreach (cell, class->ec_members)
        if (bms_equal(((EquivalenceMember *)lfirst(cell))->em_relids, rel->relids))
            return lfirst(cell);
    return NULL;
}

static double distinct_values(PlannerInfo *root, const EquivalenceMember *member) {
    VariableStatData variable;
    bool is_default;
    examine_variable(root, (Node *)member->em_expr, 0, &variable);
    double distinct = get_variable_numdistinct(&variable, &is_default);
    ReleaseVariableStats(variable);
    return distinct;
}

/*
 * PostgreSQL takes the keys of a join to be independent, and so expects every combination of their
 * values. But a table cannot have more combinations than rows. Where that is the tighter limit, the
 * keys are taken to identify the rows of the smaller table, and are declared as a foreign key.
 */
static void declare_compound_key(PlannerInfo *root, RelOptInfo *larger, RelOptInfo *smaller) {
    ForeignKeyOptInfo *key = makeNode(ForeignKeyOptInfo);
    for (int i = -1; (i = bms_next_member(larger->eclass_indexes, i)) >= 0;) {
        EquivalenceClass *class = list_nth(root->eq_classes, i);
        EquivalenceMember *member = member_in(class, larger);
        if (class->ec_has_const || class->ec_broken || !member || !member_in(class, smaller) ||
            key->nkeys == INDEX_MAX_KEYS)
            continue;
        key->eclass[key->nkeys] = class;
        key->fk_eclass_member[key->nkeys++] = member;
    }
    if (key->nkeys < 2)
        return;

    double combinations = 1, most = 0;
    for (int i = 0; i < key->nkeys; i++) {
        double distinct = Max(distinct_values(root, key->fk_eclass_member[i]),
                              distinct_values(root, member_in(key->eclass[i], smaller)));
        combinations *= distinct;
        most = Max(most, distinct);
    }
    /* A key with more values than that cannot refer only to the smaller table's rows. */
    RelOptInfo *referenced = most <= 2 * smaller->tuples ? smaller : larger;
    if (combinations <= referenced->tuples)
        return;
    key->ref_relid = referenced->relid;
    key->con_relid = (referenced == smaller ? larger : smaller)->relid;
    key->nmatched_ec = key->nkeys;
    root->fkey_list = lappend(root->fkey_list, key);
}

static void declare_compound_keys(PlannerInfo *root, RelOptInfo *rel) {
    if (bms_num_members(rel->eclass_indexes) < 2)
        return;
    for (int i = 1; i < root->simple_rel_array_size; i++) {
        RelOptInfo *other = root->simple_rel_array[i];
        /* Two Parquet tables are looked at once, in the turn of the first. */
        if (!other || other->reloptkind != RELOPT_BASEREL || other->rtekind != RTE_RELATION ||
            other->tuples <= 0 || (other->relid <= rel->relid && profile_of_rel(other)))
            continue;
        bool is_larger = rel->tuples > other->tuples;
        declare_compound_key(root, is_larger ? rel : other, is_larger ? other : rel);
    }
}

/* Returns how far apart the ends of an integer or date column are, or 0 if that is unknown. */
static double span_of(RelOptInfo *rel, const Var *column) {
    const FooterSummary *footers =
        &table_profile_column(profile_of_rel(rel), column->varattno)->footers;
    if (!footers->has_bounds)
        return 0;
    if (column->vartype == INT8OID)
        return (double)DatumGetInt64(footers->max) - (double)DatumGetInt64(footers->min);
    return column->vartype == INT4OID || column->vartype == DATEOID
               ? (double)DatumGetInt32(footers->max) - DatumGetInt32(footers->min)
               : 0;
}

/* Returns the member as a column of one of our tables, or NULL. */
static const Var *parquet_column_of(PlannerInfo *root, const EquivalenceMember *member) {
    const Var *column = (Var *)member->em_expr;
    return !member->em_is_child && IsA(column, Var) && column->varattno > 0 &&
                   profile_of_rel(root->simple_rel_array[column->varno])
               ? column
               : NULL;
}

/*
 * A calendar table may cover centuries, and the table that refers to it a few years. PostgreSQL
 * takes the days that a query selects to lie anywhere in the calendar, and so expects few of them
 * to find rows. But people ask for the days that they have data for. So if the quals leave fewer
 * rows than lie in the other table's range, the key is said to have only the values in that range.
 */
static void expect_rows_in_use(PlannerInfo *root, RelOptInfo *rel, const EquivalenceClass *class) {
    const EquivalenceMember *own = member_in(class, rel);
    const Var *key = own && !class->ec_has_const ? parquet_column_of(root, own) : NULL;
    if (!key || rel->rows > rel->tuples / NARROW_USE ||
        distinct_values(root, own) < rel->tuples / 2)
        return;
    double in_use = 0, span = span_of(rel, key);
    ListCell *cell;
    foreach (cell, class->ec_members) {
        const Var *other = parquet_column_of(root, lfirst(cell));
        double other_span = other ? span_of(root->simple_rel_array[other->varno], other) : 0;
        if (other_span > 0 && other_span < span / NARROW_USE)
            in_use = Max(in_use, rel->tuples * other_span / span);
    }
    if (rel->rows <= in_use)
        profile_of_rel(rel)->values_in_use[key->varattno] = in_use;
}

/* Returns the conditions that AND and OR combine in a clause. */
static List *conditions_in(Node *clause) {
    List *conditions = NIL;
    ListCell *cell;
    if (!is_andclause(clause) && !is_orclause(clause))
        return list_make1(clause);
    foreach (cell, ((BoolExpr *)clause)->args)
        conditions = list_concat(conditions, conditions_in(lfirst(cell)));
    return conditions;
}

/* Returns the selectivity of those of a table's quals that the planner drew from a join's OR. */
static double share_drawn_from(PlannerInfo *root, const RelOptInfo *rel, List *conditions) {
    double share = 1;
    ListCell *cell;
    foreach (cell, rel->baserestrictinfo) {
        Node *clause = (Node *)lfirst_node(RestrictInfo, cell)->clause;
        if (is_orclause(clause) && list_difference(conditions_in(clause), conditions) == NIL)
            share *= clause_selectivity(root, clause, 0, JOIN_INNER, NULL);
    }
    return share;
}

/*
 * From an OR over two tables, the planner draws a qual for each, and records how much the OR then
 * has left to remove. It does so before any table is surveyed, and so without statistics.
 */
static void estimate_or_again(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *qual) {
    SpecialJoinInfo *join = makeNode(SpecialJoinInfo);
    join->jointype = JOIN_INNER;
    join->min_lefthand = join->syn_lefthand = bms_difference(qual->clause_relids, rel->relids);
    join->min_righthand = join->syn_righthand = rel->relids;
    double share = clause_selectivity(root, (Node *)qual->clause, 0, JOIN_INNER, join);

    List *conditions = conditions_in((Node *)qual->clause);
    for (int i = -1; (i = bms_next_member(qual->clause_relids, i)) >= 0;) {
        const RelOptInfo *table = root->simple_rel_array[i];
        double drawn = table ? share_drawn_from(root, table, conditions) : 1;
        share = drawn > share ? share / drawn : 1;
    }
    qual->norm_selec = share;
}

/*
 * Where the inner table has as many values as the outer, PostgreSQL expects an anti join to leave
 * one row, and may then rescan a whole table for each row that really comes. Nobody asks for the
 * rows without a match while expecting none, so one of the join's quals is made to leave some.
 */
static void leave_unmatched_rows(PlannerInfo *root, RelOptInfo *rel, SpecialJoinInfo *join) {
    Relids both = bms_union(join->min_lefthand, join->min_righthand);
    RestrictInfo *last = NULL;
    double matched = 1;
    ListCell *cell;
    foreach (cell, rel->joininfo) {
        RestrictInfo *qual = lfirst(cell);
        if (qual->pseudoconstant || RINFO_IS_PUSHED_DOWN(qual, both) ||
            !bms_is_subset(qual->clause_relids, both))
            continue;
        matched *= clause_selectivity(root, (Node *)qual, 0, JOIN_ANTI, join);
        last = qual;
    }
    if (last && matched > 1 - LEAST_UNMATCHED_SHARE)
        last->outer_selec *= (1 - LEAST_UNMATCHED_SHARE) / matched;
}

void join_estimates_prepare(PlannerInfo *root, RelOptInfo *rel) {
    ListCell *cell;
    if (rel->reloptkind != RELOPT_BASEREL)
        return;
    for (int i = -1; (i = bms_next_member(rel->eclass_indexes, i)) >= 0;)
        expect_rows_in_use(root, rel, list_nth(root->eq_classes, i));
    declare_compound_keys(root, rel);
    foreach (cell, rel->joininfo) {
        RestrictInfo *qual = lfirst(cell);
        if (restriction_is_or_clause(qual) && qual->norm_selec >= 0 && qual->norm_selec <= 1)
            estimate_or_again(root, rel, qual);
    }
    foreach (cell, root->join_info_list) {
        SpecialJoinInfo *join = lfirst(cell);
        if (join->jointype == JOIN_ANTI && bms_equal(join->min_righthand, rel->relids))
            leave_unmatched_rows(root, rel, join);
    }
}
