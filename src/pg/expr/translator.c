#include "pg/expr/translator.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"

#include "base/utf8.h"
#include "engine/expr/range.h"
#include "pg/values/datum.h"
#include "pg/values/types.h"

const char RUN_TIME_OBSTACLE[] = "not until a value is known, at run time";
const char UNBOUNDED_OBSTACLE[] = "an operator, function or type has no known bounds";
const char COLLATION_OBSTACLE[] = "the collation does not compare text by its bytes";

BatchExpr *translation_obstacle(Translator *translator, const char *obstacle) {
    if (!translator->obstacle)
        translator->obstacle = obstacle;
    return NULL;
}

BatchExpr **translate_operands(Translator *translator, List *operands) {
    BatchExpr **translated =
        SCRATCH_ARRAY(translator->builder.memory, BatchExpr *, list_length(operands));
    for (int i = 0; i < list_length(operands); i++)
        translated[i] = translate_operand(translator, list_nth(operands, i));
    return translated;
}

BatchExpr *translate_kernel(Translator *translator, Function function, ValueType type,
                            BatchExpr *const *args, int count) {
    BatchExpr *expr = build_function(&translator->builder, function, type, args, count);
    if (expr && !expr_is_monotonic(expr)) {
        translator->has_unbounded_kernel = true;
        translation_obstacle(translator, UNBOUNDED_OBSTACLE);
    }
    return expr;
}

BatchExpr *translate_plain_call(Translator *translator, const SqlCall *call) {
    return translate_kernel(translator, call->kernel,
                            value_type_of((SqlType){call->result_type, -1}),
                            translate_operands(translator, call->args), list_length(call->args));
}

/* Returns the narrowest decimal type that holds the number as it is written. */
static ValueType type_of_number(Datum number) {
    NumericParts parts = numeric_parts(number);
    int scale = Min(parts.shown_scale, WIDE_DIGITS), precision = Max(scale, 1);
    Int128 scaled = 0;
    numeric_scaled(&parts, scale, &scaled);
    while (precision < WIDE_DIGITS && (scaled < 0 ? -scaled : scaled) >= decimal_power(precision))
        precision++;
    return decimal_type(precision, scale, false);
}

BatchExpr *translate_constant(Translator *translator, Oid type_id, Datum value, bool is_null) {
    Oid base = type_id < FirstGenbkiObjectId ? type_id : getBaseType(type_id);
    ValueType type = base != NUMERICOID ? value_type_of((SqlType){base, -1})
                     : is_null          ? decimal_type(1, 0, false)
                                        : type_of_number(value);
    Cell cell = cell_of_datum(value, is_null, base, type, translator->builder.memory);
    if (cell.flag & FLAG_DEFERRED)
        return translation_obstacle(translator, "a constant is not a number of at most 38 digits");
    /* Files hold UTF-8, with which other encodings agree only on ASCII. */
    if (type.id == TYPE_TEXT && GetDatabaseEncoding() != PG_UTF8 &&
        !utf8_all_ascii(&cell.value.bytes, 1))
        return translation_obstacle(translator,
                                    "a constant is not ASCII, and the database is not in UTF-8");
    return expr_constant(cell, type, translator->builder.memory);
}
