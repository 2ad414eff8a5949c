#include "pg/aggregate/shifted_sums.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "pg/aggregate/aggregate_catalog.h"

static bool is_integer(Node *value) {
    return exprType(value) == INT2OID || exprType(value) == INT4OID || exprType(value) == INT8OID;
}

static ShiftedSum as_shifted(const Aggref *call) {
    const OpExpr *sum = (OpExpr *)aggregate_argument(call);
    if (!sum || !IsA(sum, OpExpr) || list_length(sum->args) != 2 ||
        sum->opno >= FirstGenbkiObjectId || call->aggdistinct || call->aggfilter ||
        DO_AGGSPLIT_SKIPFINAL(call->aggsplit) || aggregate_kind_of(call) != AGGREGATE_SUM)
        return (ShiftedSum){0};
    const char *name = get_opname(sum->opno);
    bool adds = strcmp(name, "+") == 0, is_commuted = adds && IsA(linitial(sum->args), Const);
    Expr *base = list_nth(sum->args, is_commuted);
    Const *constant = list_nth(sum->args, !is_commuted);
    if ((!adds && strcmp(name, "-") != 0) || !is_integer((Node *)base) || !IsA(constant, Const) ||
        constant->constisnull || constant->consttype != INT4OID)
        return (ShiftedSum){0};
    int64 shift = DatumGetInt32(constant->constvalue);
    return (ShiftedSum){base, adds ? shift : -shift};
}

static bool lies_between_others(const ShiftedSum *sums, int count, ShiftedSum own) {
    int lesser = 0, greater = 0;
    for (int i = 0; own.base && i < count; i++) {
        bool is_alike = equal(sums[i].base, own.base);
        lesser += is_alike && sums[i].shift < own.shift;
        greater += is_alike && sums[i].shift > own.shift;
    }
    return lesser > 0 && greater > 0;
}

ShiftedSum *shifted_sums_among(List *aggregates) {
    int count = list_length(aggregates);
    ShiftedSum *all = palloc(count * sizeof *all), *inner = palloc0(count * sizeof *inner);
    for (int i = 0; i < count; i++)
        all[i] = as_shifted(list_nth(aggregates, i));
    for (int i = 0; i < count; i++)
        if (lies_between_others(all, count, all[i]))
            inner[i] = all[i];
    return inner;
}
