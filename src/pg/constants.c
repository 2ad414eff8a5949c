#include "pg/constants.h"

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

typedef struct Folder {
    KnownParameters known;
    ExprContext *evaluation;
    bool is_guarded;
} Folder;

/* Stable functions on dates and times only consult the session's time zone. */
static bool is_impure_function(Oid function, void *unused) {
    if (function >= FirstGenbkiObjectId)
        return true;
    char volatility = func_volatile(function);
    return volatility != PROVOLATILE_IMMUTABLE &&
           !(volatility == PROVOLATILE_STABLE &&
             TypeCategory(get_func_rettype(function)) == TYPCATEGORY_DATETIME);
}

static bool has_impure_part(Node *node, void *unused) {
    if (!node)
        return false;
    if (IsA(node, CoerceToDomain) || IsA(node, Param) ||
        check_functions_in_node(node, is_impure_function, NULL))
        return true;
    return expression_tree_walker(node, has_impure_part, NULL);
}

bool is_pure_computation(Expr *expr) {
    return !has_impure_part((Node *)expr, NULL);
}

/*
 * No subtransaction is needed, or possible in parallel mode: a pure computation only uses memory.
 */
bool try_evaluate(ExprState *state, ExprContext *evaluation, NullableDatum *result) {
    MemoryContext context = CurrentMemoryContext;
    volatile bool succeeded = true;
    PG_TRY();
    { result->value = ExecEvalExprSwitchContext(state, evaluation, &result->isnull); }
    PG_CATCH();
    {
        MemoryContextSwitchTo(context);
        if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
            PG_RE_THROW();
        FlushErrorState();
        succeeded = false;
    }
    PG_END_TRY();
    return succeeded;
}

static bool has_unrepeatable_part(Node *node, void *unused) {
    if (!node)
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

static bool has_open_part(Node *node, void *unused) {
    if (!node)
        return false;
    return IsA(node, Var) || IsA(node, Param) || IsA(node, CaseTestExpr) ||
           expression_tree_walker(node, has_open_part, NULL);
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

static Node *evaluated(Node *node, const Folder *folder) {
    NullableDatum result;
    bool is_pure = is_pure_computation((Expr *)node);
    if (!is_pure && !IsA(node, Param) && folder->is_guarded)
        return node;
    ExprState *state = ExecInitExpr((Expr *)node, NULL);
    if (!is_pure)
        result.value = ExecEvalExprSwitchContext(state, folder->evaluation, &result.isnull);
    else if (!try_evaluate(state, folder->evaluation, &result))
        return node;
    return constant_for(node, result);
}

static bool is_known(const Param *parameter, const Folder *folder) {
    if (parameter->paramkind == PARAM_EXTERN)
        return folder->known >= CLIENT_PARAMETERS;
    if (parameter->paramkind != PARAM_EXEC || folder->known != ALL_PARAMETERS)
        return false;
    /* Reading the result of a subquery that has not run yet would run it. */
    return !folder->is_guarded ||
           !folder->evaluation->ecxt_param_exec_vals[parameter->paramid].execPlan;
}

static Node *fold(Node *node, void *context) {
    const Folder *folder = context;
    if (!node || IsA(node, Const))
        return node;
    if (IsA(node, Param))
        return is_known((Param *)node, folder) ? evaluated(node, folder) : node;

    Folder inner = *folder;
    inner.is_guarded |= (IsA(node, BoolExpr) && ((BoolExpr *)node)->boolop != NOT_EXPR) ||
                        IsA(node, CaseExpr) || IsA(node, CoalesceExpr) || IsA(node, RowCompareExpr);
    node = expression_tree_mutator(node, fold, &inner);
    return IsA(node, List) || IsA(node, CaseWhen) || has_open_part(node, NULL)
               ? node
               : evaluated(node, folder);
}

Expr *fold_constants(Expr *expr, KnownParameters known, bool is_guarded, ExprContext *evaluation) {
    fix_opfuncids((Node *)expr);
    return (Expr *)fold((Node *)expr, &(Folder){known, evaluation, is_guarded});
}
