#include "pg/expr/constant_folding.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_coerce.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "pg/syntax/field_tests.h"

typedef struct Folder {
    KnownParameters known;
    Reach reach;
    ExprContext *evaluation;
} Folder;

/*
 * A built-in function is pure if it is immutable. So is a stable one that returns a date or a time,
 * since those only consult the session's state, such as its time zone.
 */
static bool is_impure_function(Oid function, void *unused) {
    if (function >= FirstGenbkiObjectId)
        return true;
    char volatility = func_volatile(function);
    return volatility != PROVOLATILE_IMMUTABLE &&
           !(volatility == PROVOLATILE_STABLE &&
             TypeCategory(get_func_rettype(function)) == TYPCATEGORY_DATETIME);
}

/* Returns true for the kinds of node that evaluate all their arguments, whatever the values are. */
static bool evaluates_all_arguments(const Node *node) {
    switch (nodeTag(node)) {
    case T_List:
    case T_FuncExpr:
    case T_OpExpr:
    case T_DistinctExpr:
    case T_NullIfExpr:
    case T_ScalarArrayOpExpr:
    case T_RelabelType:
    case T_CoerceViaIO:
    case T_CoerceToDomain:
    case T_ArrayExpr:
    case T_RowExpr:
    case T_MinMaxExpr:
    case T_FieldSelect:
    case T_NullTest:
    case T_BooleanTest:
    case T_SQLValueFunction:
        return true;
    default:
        return IsA(node, BoolExpr) && ((const BoolExpr *)node)->boolop == NOT_EXPR;
    }
}

/* Returns true for nodes that call no function but those that check_functions_in_node() shows. */
static bool is_plain_node(const Node *node) {
    switch (nodeTag(node)) {
    case T_Const:
    case T_Var:
    case T_BoolExpr:
    case T_CaseExpr:
    case T_CaseWhen:
    case T_CaseTestExpr:
    case T_CoalesceExpr:
    case T_RowCompareExpr:
    case T_ArrayCoerceExpr:
    case T_SubscriptingRef:
        return true;
    default:
        return evaluates_all_arguments(node) && !IsA(node, CoerceToDomain);
    }
}

/*
 * Returns true if the node can be evaluated by itself. A tree also has nodes that are only parts of
 * an expression, and each server version adds some, so only the kinds that we know count.
 */
static bool is_whole_expression(const Node *node) {
    if (IsA(node, List) || IsA(node, CaseWhen))
        return false;
    return is_plain_node(node) || IsA(node, CoerceToDomain) || IsA(node, XmlExpr) ||
           is_json_function(node);
}

static bool has_impure_part(Node *node, void *unused) {
    if (!node)
        return false;
    if (!is_plain_node(node) || check_functions_in_node(node, is_impure_function, NULL))
        return true;
    return expression_tree_walker(node, has_impure_part, NULL);
}

bool is_pure_computation(Expr *expr) {
    return !has_impure_part((Node *)expr, NULL);
}

/* A cancelled query or a lack of memory is not the expression's doing, and must end the query. */
static bool is_outside_error(int code) {
    switch (ERRCODE_TO_CATEGORY(code)) {
    case ERRCODE_CONNECTION_EXCEPTION:
    case ERRCODE_INVALID_TRANSACTION_STATE:
    case ERRCODE_TRANSACTION_ROLLBACK:
    case ERRCODE_INSUFFICIENT_RESOURCES:
    case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
    case ERRCODE_OPERATOR_INTERVENTION:
    case ERRCODE_SYSTEM_ERROR:
        return true;
    default:
        return code == ERRCODE_DATA_CORRUPTED || code == ERRCODE_INDEX_CORRUPTED;
    }
}

/*
 * Catching an error without a subtransaction is safe here, because a pure computation holds nothing
 * but memory. In parallel mode a subtransaction would not be possible.
 */
bool try_evaluate(ExprState *state, ExprContext *evaluation, NullableDatum *result) {
    MemoryContext context = CurrentMemoryContext;
    volatile bool succeeded = true;
    PG_TRY();
    { result->value = ExecEvalExprSwitchContext(state, evaluation, &result->isnull); }
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        if (is_outside_error(geterrcode()))
            PG_RE_THROW();
        FlushErrorState();
        succeeded = false;
    }
    PG_END_TRY();
    return succeeded;
}

static bool has_unrepeatable_part(Node *node, void *unused) {
    if (!node || is_field_placeholder(node))
        return false;
    if (IsA(node, Var))
        return ((Var *)node)->varattno <= 0 || ((Var *)node)->varlevelsup > 0;
    if (IsA(node, SubPlan) || IsA(node, AlternativeSubPlan) || IsA(node, SubLink) ||
        IsA(node, PlaceHolderVar) || IsA(node, CurrentOfExpr) || IsA(node, Aggref) ||
        IsA(node, GroupingFunc) || IsA(node, WindowFunc))
        return true;
    return expression_tree_walker(node, has_unrepeatable_part, NULL);
}

bool is_repeatable(Expr *expr) {
    return !has_unrepeatable_part((Node *)expr, NULL) && !contain_volatile_functions((Node *)expr);
}

/* Returns true if the value depends on a column, a parameter or the operand of a CASE. */
static bool has_unknown_part(Node *node, void *unused) {
    if (!node)
        return false;
    return IsA(node, Var) || IsA(node, Param) || IsA(node, CaseTestExpr) ||
           expression_tree_walker(node, has_unknown_part, NULL);
}

static Node *constant_for(Node *node, NullableDatum result) {
    int16 length;
    bool by_value;
    get_typlenbyval(exprType(node), &length, &by_value);
    if (!result.isnull)
        result.value = length == -1 ? PointerGetDatum(PG_DETOAST_DATUM_COPY(result.value))
                                    : datumCopy(result.value, by_value, length);
    return (Node *)makeConst(exprType(node), exprTypmod(node), exprCollation(node), length,
                             result.isnull ? 0 : result.value, result.isnull, by_value);
}

/* Returns the node's value as a Const, or the node itself if it fails or may not be evaluated. */
static Node *evaluated(Node *node, const Folder *folder) {
    NullableDatum result;
    bool is_pure = is_pure_computation((Expr *)node);
    if (!is_pure && !IsA(node, Param) && folder->reach != REACH_CERTAIN)
        return node;
    ExprState *state = ExecInitExpr((Expr *)node, NULL);
    if (!is_pure)
        result.value = ExecEvalExprSwitchContext(state, folder->evaluation, &result.isnull);
    else if (!try_evaluate(state, folder->evaluation, &result))
        return node;
    return constant_for(node, result);
}

/* Reading the result of a subquery that has not run yet would run it. */
static bool awaits_subquery(const Param *parameter, const ExprContext *evaluation) {
    return parameter->paramkind == PARAM_EXEC &&
           evaluation->ecxt_param_exec_vals[parameter->paramid].execPlan;
}

static bool is_known(const Param *parameter, const Folder *folder) {
    if (parameter->paramkind == PARAM_EXTERN)
        return folder->known >= CLIENT_PARAMETERS;
    return parameter->paramkind == PARAM_EXEC && folder->known == ALL_PARAMETERS &&
           (folder->reach == REACH_CERTAIN || !awaits_subquery(parameter, folder->evaluation));
}

static Node *fold(Node *node, void *context) {
    const Folder *folder = context;
    if (!node || IsA(node, Const))
        return node;
    if (is_field_placeholder(node))
        return fold((Node *)without_field_placeholders((Expr *)node), context);
    if (IsA(node, Param))
        return is_known((Param *)node, folder) ? evaluated(node, folder) : node;

    Folder inner = *folder;
    if (!evaluates_all_arguments(node))
        inner.reach = REACH_UNCERTAIN;
    node = expression_tree_mutator(node, fold, &inner);
    return is_whole_expression(node) && !has_unknown_part(node, NULL) ? evaluated(node, folder)
                                                                      : node;
}

/*
 * To estimate "x = f()", the planner calls a stable f() whether or not a row will reach it. So such
 * an operand raises its errors on a heap table too.
 */
static Expr *with_planners_operands(Expr *qual, ExprContext *evaluation) {
    if ((!IsA(qual, OpExpr) && !IsA(qual, ScalarArrayOpExpr)) || is_pure_computation(qual))
        return qual;
    qual = copyObject(qual);
    Oid opno = IsA(qual, OpExpr) ? ((OpExpr *)qual)->opno : ((ScalarArrayOpExpr *)qual)->opno;
    List *operands = IsA(qual, OpExpr) ? ((OpExpr *)qual)->args : ((ScalarArrayOpExpr *)qual)->args;
    ListCell *cell;
    foreach (cell, operands)
        if (!IsA(lfirst(cell), Const) && !has_unknown_part(lfirst(cell), NULL) &&
            OidIsValid(get_oprrest(opno)))
            lfirst(cell) = fold(lfirst(cell), &(Folder){NO_PARAMETERS, REACH_CERTAIN, evaluation});
    return qual;
}

Expr *fold_constants(Expr *expr, KnownParameters known, Reach reach, ExprContext *evaluation) {
    fix_opfuncids((Node *)expr);
    if (reach == REACH_IF_ROW_PASSES)
        expr = with_planners_operands(expr, evaluation);
    return (Expr *)fold((Node *)expr, &(Folder){known, reach, evaluation});
}

static bool needs_reach(Node *node, void *evaluation) {
    if (!node)
        return false;
    if (IsA(node, Param))
        return awaits_subquery((Param *)node, evaluation);
    if (is_whole_expression(node) && !has_unknown_part(node, NULL))
        return !is_pure_computation((Expr *)node);
    return evaluates_all_arguments(node) && expression_tree_walker(node, needs_reach, evaluation);
}

bool has_part_that_needs_reach(Expr *folded, ExprContext *evaluation) {
    return needs_reach((Node *)folded, evaluation);
}

static bool is_or_has_parameter(Node *node, void *unused) {
    return node && (IsA(node, Param) || expression_tree_walker(node, is_or_has_parameter, NULL));
}

bool has_parameter(Expr *expr) {
    return is_or_has_parameter((Node *)expr, NULL);
}
