#include "pg/join/join_words.h"

#include "access/transam.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/expr/host_expr.h"
#include "pg/values/datum.h"
#include "pg/values/types.h"

typedef struct HostedWord {
    HostExpr host;
    BatchExpr *key; /* a settled node */
    ExprContext *evaluation;
} HostedWord;

/*
 * A number that does not fit its own key's type may still equal one on the other side that fits
 * there. So it gets the word of a kernel whenever any type of the engine could hold it.
 */
static int64_t word_of_number(Datum number) {
    NumericParts parts = numeric_parts(DirectFunctionCall1(numeric_trim_scale, number));
    Scalar scaled;
    if (parts.shown_scale <= WIDE_DIGITS && numeric_scaled(&parts, parts.shown_scale, &scaled.wide))
        return key_word_of(decimal_type(WIDE_DIGITS, parts.shown_scale, false), scaled);
    return key_word_of_hashed_decimal(
        (uint64_t)DatumGetUInt32(DirectFunctionCall1(hash_numeric, number)) << 2);
}

int64_t word_of_constant(const Const *value, Scratch *memory) {
    Oid base =
        value->consttype < FirstGenbkiObjectId ? value->consttype : getBaseType(value->consttype);
    ValueType type = value_type_of((SqlType){base, -1});
    return type.id == TYPE_DECIMAL
               ? word_of_number(value->constvalue)
               : key_word_of(type,
                             cell_of_datum(value->constvalue, false, base, type, memory).value);
}

static Cell compute_word(HostExpr *host, uint32_t row, ValueType type, Scratch *memory) {
    const HostedWord *word = (HostedWord *)host;
    const BatchExpr *key = word->key;
    if (key->type.id != TYPE_DECIMAL) {
        Cell cell = key->host->compute(key->host, row, key->type, memory);
        return (Cell){{key_word_of(key->type, cell.value)}, cell.flag};
    }
    bool is_null;
    Datum number = host_expr_datum(key, row, &is_null);
    MemoryContext caller = MemoryContextSwitchTo(word->evaluation->ecxt_per_tuple_memory);
    Cell cell = {{is_null ? 0 : word_of_number(number)}, is_null ? FLAG_NULL : 0};
    MemoryContextSwitchTo(caller);
    return cell;
}

BatchExpr *settled_word_of(Pass *pass, Expr *key) {
    BatchExpr *value = pass_translate(pass, key, ALL_PARAMETERS, REACH_UNCERTAIN, NULL);
    HostedWord *hosted = SCRATCH_ARRAY(&pass->memory, HostedWord, 1);
    *hosted =
        (HostedWord){{compute_word}, host_expr_over(pass, value), pass->input->layout->evaluation};
    BatchExpr *word = expr_create(EXPR_KEY_WORD, type_of(TYPE_INT8), &value, 1, &pass->memory);
    BatchExpr *settled = expr_create(EXPR_SETTLED, word->type, &word, 1, &pass->memory);
    settled->host = &hosted->host;
    return settled;
}
