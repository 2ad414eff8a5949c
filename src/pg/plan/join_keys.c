#include "pg/plan/join_keys.h"

#include "access/stratnum.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "parser/parse_coerce.h"
#include "utils/date.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "pg/expr/translate_call.h"
#include "pg/values/collation.h"
#include "pg/values/types.h"

/*
 * Between these days, about 4000 BC and AD 200000, a date and both timestamps convert without fail.
 */
#define FIRST_SAFE_DAY (-2190000)
#define LAST_SAFE_DAY 72000000

static bool is_date_or_timestamp(Oid type) {
    return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
}

/* PostgreSQL cannot hash these equalities, because their operands are stored in different units. */
static bool equates_times(Oid operator) {
    Oid left, right;
    op_input_types(operator, & left, &right);
    return left != right && is_date_or_timestamp(left) && is_date_or_timestamp(right) &&
           comparison_of_operator(operator) == COMPARE_EQUAL;
}

bool equality_has_words(const OpExpr *call) {
    return op_hashjoinable(call->opno, exprType(linitial(call->args))) ? op_strict(call->opno)
                                                                       : equates_times(call->opno);
}

bool can_be_join_key(const RestrictInfo *clause, const RelOptInfo *a, const RelOptInfo *b) {
    if (!clause->can_join)
        return false;
    bool is_a_on_left = bms_is_subset(clause->left_relids, a->relids);
    if (!bms_is_subset(is_a_on_left ? clause->right_relids : clause->left_relids, b->relids) ||
        (!is_a_on_left && !bms_is_subset(clause->right_relids, a->relids)))
        return false;
    Oid operator=((OpExpr *)clause->clause)->opno;
    return OidIsValid(clause->hashjoinoperator) ? op_strict(operator) : equates_times(operator);
}

static Expr *compared_with_day(Expr *time, Oid type, Oid family, int16 strategy, DateADT day) {
    Const *date = makeConst(DATEOID, -1, InvalidOid, sizeof day, DateADTGetDatum(day), false, true);
    return make_opclause(get_opfamily_member(family, type, DATEOID, strategy), BOOLOID, false, time,
                         (Expr *)date, InvalidOid, InvalidOid);
}

/*
 * Converts a time as its equality does. A cast could fail near the ends of the range, where the
 * equality does not. So every time outside the safe days becomes infinity, for the recheck to
 * judge.
 */
static Expr *time_as(Expr *time, Oid type, Oid wanted, Oid family) {
    CaseWhen *unsafe = makeNode(CaseWhen);
    unsafe->expr = make_orclause(
        list_make2(compared_with_day(time, type, family, BTLessStrategyNumber, FIRST_SAFE_DAY),
                   compared_with_day(time, type, family, BTGreaterStrategyNumber, LAST_SAFE_DAY)));
    unsafe->result = (Expr *)makeConst(wanted, -1, InvalidOid, sizeof(Timestamp),
                                       TimestampGetDatum(DT_NOEND), false, true);
    CaseExpr *choice = makeNode(CaseExpr);
    choice->casetype = wanted;
    choice->args = list_make1(unsafe);
    choice->defresult =
        (Expr *)coerce_to_target_type(NULL, (Node *)time, exprType((Node *)time), wanted, -1,
                                      COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1);
    return (Expr *)choice;
}

static JoinKey key_of_times(const OpExpr *equality) {
    Oid left, right, family = linitial_oid(get_mergejoin_opfamilies(equality->opno));
    op_input_types(equality->opno, &left, &right);
    Oid wanted = left == TIMESTAMPTZOID || right == TIMESTAMPTZOID ? TIMESTAMPTZOID : TIMESTAMPOID;
    return (JoinKey){{time_as(linitial(equality->args), left, wanted, family),
                      time_as(lsecond(equality->args), right, wanted, family)},
                     true};
}

static JoinKey key_of_calls(const OpExpr *equality, Oid left, Oid right, Oid result) {
    JoinKey key = {.needs_recheck = true};
    for (int i = 0; i < 2; i++)
        key.operands[i] = (Expr *)makeFuncExpr(
            i == 0 ? left : right, result, list_make1(list_nth(equality->args, i)),
            result == TEXTOID ? equality->inputcollid : InvalidOid, equality->inputcollid,
            COERCE_EXPLICIT_CALL);
    return key;
}

JoinKey join_key_of(const OpExpr *equality) {
    if (equates_times(equality->opno))
        return key_of_times(equality);

    Oid left, right;
    op_input_types(equality->opno, &left, &right);
    bool compares_as_kernels_do =
        comparison_of_operator(equality->opno) == COMPARE_EQUAL &&
        (!OidIsValid(equality->inputcollid) || collation_equates_bytes(equality->inputcollid));
    /* Values of char(n) are equal if they are so without their trailing spaces. */
    if (compares_as_kernels_do && left == BPCHAROID)
        return key_of_calls(equality, F_TEXT_BPCHAR, F_TEXT_BPCHAR, TEXTOID);

    ValueType type = value_type_of((SqlType){left, -1});
    if (compares_as_kernels_do && type.id != TYPE_OPAQUE &&
        value_type_of((SqlType){right, -1}).id != TYPE_OPAQUE)
        return (JoinKey){{linitial(equality->args), lsecond(equality->args)},
                         type.id == TYPE_DECIMAL || type_form(type) == FORM_BYTES};

    RegProcedure left_hash, right_hash;
    if (!get_op_hash_functions(equality->opno, &left_hash, &right_hash))
        elog(ERROR, "could not find hash function for hash operator %u", equality->opno);
    return key_of_calls(equality, left_hash, right_hash, INT4OID);
}
