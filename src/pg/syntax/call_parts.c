#include "pg/syntax/call_parts.h"

#include "nodes/makefuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

SqlCall call_of_expression(const Expr *expr) {
    const OpExpr *symbol = (const OpExpr *)expr;
    const FuncExpr *named = (const FuncExpr *)expr;
    if (IsA(expr, OpExpr))
        return (SqlCall){OidIsValid(symbol->opfuncid) ? symbol->opfuncid : get_opcode(symbol->opno),
                         symbol->args, symbol->opresulttype, symbol->inputcollid};
    return IsA(expr, FuncExpr)
               ? (SqlCall){named->funcid, named->args, named->funcresulttype, named->inputcollid}
               : (SqlCall){InvalidOid};
}

List *elements_of_constant(const Const *constant) {
    ArrayType *array = DatumGetArrayTypeP(constant->constvalue);
    int16 length;
    bool by_value, *nulls;
    char alignment;
    Datum *values;
    int count;
    List *elements = NIL;
    get_typlenbyvalalign(ARR_ELEMTYPE(array), &length, &by_value, &alignment);
    deconstruct_array(array, ARR_ELEMTYPE(array), length, by_value, alignment, &values, &nulls,
                      &count);
    for (int i = 0; i < count; i++)
        elements = lappend(elements, makeConst(ARR_ELEMTYPE(array), -1, constant->constcollid,
                                               length, values[i], nulls[i], by_value));
    return elements;
}
