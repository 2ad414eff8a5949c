#include "pg/join/join_sides.h"

#include "mb/pg_wchar.h"
#include "nodes/nodeFuncs.h"

#include "pg/expr/stored_input.h"
#include "pg/join/join_words.h"
#include "pg/syntax/column_positions.h"
#include "pg/values/types.h"

static JoinRules rules_of(const JoinOperator *plan) {
    JoinSide kept = plan->keeps_build_side ? BUILD_SIDE : PROBE_SIDE;
    JoinRules rules = {ALL_PAIRS,
                       {plan->type == JOIN_LEFT || plan->type == JOIN_FULL,
                        plan->type == JOIN_RIGHT || plan->type == JOIN_FULL},
                       plan->null_matches_all};
    if (plan->type == JOIN_SEMI)
        rules.pairs = kept == BUILD_SIDE ? ONE_PAIR_PER_BUILD_ROW : ONE_PAIR_PER_PROBE_ROW;
    if (plan->type == JOIN_ANTI) {
        rules.pairs = NO_PAIRS;
        rules.gives_unmatched[kept] = true;
    }
    return rules;
}

JoinSides join_sides_of(const JoinOperator *plan, List *children) {
    JoinSides sides = {plan,
                       rules_of(plan),
                       {linitial(children), lsecond(children)},
                       .columns = palloc(plan->batch_count * sizeof(JoinColumn))};
    int taken[2] = {0};
    for (int i = 0; i < list_length(plan->columns); i++) {
        JoinSide side = list_nth_int(plan->sides, i);
        sides.origins[side] =
            lappend(sides.origins[side],
                    column_at(list_nth_int(plan->positions, i), list_nth(plan->columns, i)));
        sides.origins[!side] = lappend(sides.origins[!side], NULL);
        if (i < plan->batch_count)
            sides.columns[i] = (JoinColumn){side, taken[side]++};
    }
    return sides;
}

int join_sides_child_column(const JoinSides *sides, int column) {
    return sides->children[sides->columns[column].side]
        ->layout.column_of_attribute[list_nth_int(sides->plan->positions, column) - 1];
}

int join_sides_set_column(const JoinSides *sides, int index) {
    Expr *key = list_nth(sides->plan->keys[BUILD_SIDE], index);
    ValueType type = value_type_of(sql_type_base((SqlType){exprType((Node *)key), -1}));
    if (type.id != TYPE_DECIMAL && type_form(type) == FORM_INT)
        return SET_OF_WORDS;
    /* The statistics of a file are in UTF-8, and stored text is in the database's encoding. */
    const Var *column = as_plain_column(key);
    if (type_form(type) != FORM_BYTES || !column ||
        (type.id == TYPE_TEXT && GetDatabaseEncoding() != PG_UTF8))
        return NO_SET;
    /* Equal words do not prove strings equal, so the batches have the column for the recheck. */
    return sides->columns[column->varattno - 1].index;
}

JoinInput join_sides_open(JoinSides *sides, JoinSide side) {
    const JoinOperator *plan = sides->plan;
    Pass *pass = child_plan_open(sides->children[side]);
    MemoryContext caller = MemoryContextSwitchTo(pass->context);
    int key_count = list_length(plan->keys[side]);
    List *taken = NIL;
    for (int i = 0; i < plan->batch_count; i++)
        if (list_nth(sides->origins[side], i))
            taken = lappend(taken, list_nth(sides->origins[side], i));
    JoinInput input = {pass->input->source, key_count, palloc(key_count * sizeof(BatchExpr *)),
                       row_capture_for(pass, taken)};
    for (int i = 0; i < key_count; i++)
        input.words[i] = settled_word_of(
            pass, with_columns_replaced(list_nth(plan->keys[side], i), sides->origins[side]));
    MemoryContextSwitchTo(caller);
    return input;
}

void join_sides_offer_to(JoinSides *sides, JoinSide side, RunTimeFilter filter) {
    filter.key = with_columns_replaced(filter.key, sides->origins[side]);
    if (filter.key)
        child_plan_offer_filter(sides->children[side], filter);
}

/*
 * Returns whether dropping a row of one side takes from the result only rows that have its values.
 * That is not so if its partner would be given with NULLs instead, or with another partner.
 */
static bool may_drop_rows(JoinRules rules, JoinSide side) {
    return !rules.gives_unmatched[!side] &&
           rules.pairs != (side == PROBE_SIDE ? ONE_PAIR_PER_BUILD_ROW : ONE_PAIR_PER_PROBE_ROW);
}

/*
 * Returns the column of the other side that one of the join's keys equates with `column`, or NULL.
 */
static Expr *equated_with(const JoinOperator *plan, JoinSide side, const Var *column) {
    for (int i = 0; column && i < list_length(plan->keys[side]); i++) {
        const Var *key = as_plain_column(list_nth(plan->keys[side], i));
        Expr *other = list_nth(plan->keys[!side], i);
        if (key && key->varattno == column->varattno && as_plain_column(other) &&
            list_nth_int(plan->may_filter, i))
            return other;
    }
    return NULL;
}

void join_sides_pass_on(JoinSides *sides, RunTimeFilter filter) {
    for (JoinSide side = PROBE_SIDE; side <= BUILD_SIDE; side++) {
        if (!may_drop_rows(sides->rules, side))
            continue;
        join_sides_offer_to(sides, side, filter);
        /*
         * A row of the other side whose equal key fails the filter can only match rows that fail it
         * too. It may be dropped, unless they would then be given as unmatched.
         */
        Expr *equal = equated_with(sides->plan, side, as_plain_column(filter.key));
        if (equal && !sides->rules.gives_unmatched[side])
            join_sides_offer_to(sides, !side, (RunTimeFilter){equal, filter.keys});
    }
}
