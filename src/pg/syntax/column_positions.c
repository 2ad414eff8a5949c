#include "pg/syntax/column_positions.h"

#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"

Expr *column_at(int position, const Expr *like) {
    const Node *node = (const Node *)like;
    Var *column = makeVar(INDEX_VAR, (AttrNumber)position, exprType(node), exprTypmod(node),
                          exprCollation(node), 0);
    column->varnosyn = 0;
    column->varattnosyn = 0;
    return (Expr *)column;
}

const Var *as_plain_column(const Expr *expr) {
    while (IsA(expr, RelabelType))
        expr = ((const RelabelType *)expr)->arg;
    return IsA(expr, Var) ? (const Var *)expr : NULL;
}

static bool is_same_column(const Expr *a, const Expr *b) {
    if (IsA(a, Var) && IsA(b, Var))
        return ((const Var *)a)->varno == ((const Var *)b)->varno &&
               ((const Var *)a)->varattno == ((const Var *)b)->varattno;
    return IsA(a, PlaceHolderVar) && IsA(b, PlaceHolderVar) &&
           ((const PlaceHolderVar *)a)->phid == ((const PlaceHolderVar *)b)->phid;
}

int position_of_column(List *columns, const Expr *column) {
    for (int i = 0; i < list_length(columns); i++)
        if (is_same_column(list_nth(columns, i), column))
            return i + 1;
    return 0;
}

typedef struct Rewrite {
    List *columns;
    bool has_failed;
} Rewrite;

static Node *to_positions(Node *node, void *context) {
    Rewrite *rewrite = context;
    if (!node || (!IsA(node, Var) && !IsA(node, PlaceHolderVar)))
        return expression_tree_mutator(node, to_positions, context);
    int position = position_of_column(rewrite->columns, (Expr *)node);
    rewrite->has_failed |= position == 0;
    return (Node *)column_at(position, (Expr *)node);
}

static Node *to_values(Node *node, void *context) {
    Rewrite *rewrite = context;
    if (!node || !IsA(node, Var))
        return expression_tree_mutator(node, to_values, context);
    Node *value = list_nth(rewrite->columns, ((Var *)node)->varattno - 1);
    rewrite->has_failed |= !value;
    return value;
}

static Expr *rewritten(Expr *expr, List *columns, Node *(*mutator)(Node *, void *)) {
    Rewrite rewrite = {columns};
    Node *result = mutator((Node *)expr, &rewrite);
    return rewrite.has_failed ? NULL : (Expr *)result;
}

Expr *with_column_positions(Expr *expr, List *columns) {
    return rewritten(expr, columns, to_positions);
}

Expr *with_columns_replaced(Expr *expr, List *values) {
    return rewritten(expr, values, to_values);
}
