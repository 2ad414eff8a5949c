#include "pg/expr/infallible.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/expr/translate_call.h"
#include "pg/values/types.h"

/*
 * A leakproof function must not tell of its arguments by an error. We count numeric arithmetic too,
 * which fails only for a result of more than 131,072 digits.
 */
static bool may_fail(Oid function, void *unused) {
    if (function == F_NUMERIC_ADD || function == F_NUMERIC_SUB || function == F_NUMERIC_MUL)
        return false;
    return function >= FirstGenbkiObjectId || !get_func_leakproof(function) ||
           func_volatile(function) == PROVOLATILE_VOLATILE;
}

/* Comparing numerics, or a date with a timestamp, cannot fail, though it is not marked so. */
static bool compares_plain_values(Oid operator) {
    Oid left, right;
    op_input_types(operator, & left, &right);
    return OidIsValid(left) && comparison_of_operator(operator) &&
           value_type_of((SqlType){left, -1}).id != TYPE_OPAQUE;
}

/* Only an escape at its end makes a pattern wrong. */
static bool is_sound_like(const OpExpr *call) {
    Oid function = get_opcode(call->opno);
    const Const *pattern = llast(call->args);
    return (function == F_TEXTLIKE || function == F_TEXTNLIKE) && IsA(pattern, Const) &&
           !pattern->constisnull && !strchr(TextDatumGetCString(pattern->constvalue), '\\');
}

static bool has_fallible_part(Node *node, void *unused) {
    if (!node)
        return false;
    bool is_safe;
    switch (nodeTag(node)) {
    case T_Var:
        return ((Var *)node)->varattno <= 0;
    case T_Param:
        return ((Param *)node)->paramkind != PARAM_EXTERN;
    case T_OpExpr:
    case T_DistinctExpr:
        is_safe = compares_plain_values(((OpExpr *)node)->opno) || is_sound_like((OpExpr *)node) ||
                  !check_functions_in_node(node, may_fail, NULL);
        break;
    case T_ScalarArrayOpExpr:
        is_safe = compares_plain_values(((ScalarArrayOpExpr *)node)->opno);
        break;
    case T_FuncExpr:
        is_safe = !check_functions_in_node(node, may_fail, NULL);
        break;
    default:
        is_safe = IsA(node, Const) || IsA(node, List) || IsA(node, RelabelType) ||
                  IsA(node, BoolExpr) || IsA(node, NullTest) || IsA(node, BooleanTest) ||
                  IsA(node, CaseExpr) || IsA(node, CaseWhen) || IsA(node, CaseTestExpr) ||
                  IsA(node, CoalesceExpr) || IsA(node, SQLValueFunction);
    }
    return !is_safe || expression_tree_walker(node, has_fallible_part, NULL);
}

bool is_infallible(Node *expr) {
    return !has_fallible_part(expr, NULL);
}
