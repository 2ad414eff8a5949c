#include "pg/aggregate/number_keys.h"

#include "utils/builtins.h"

#include "engine/functions/exact_functions.h"
#include "pg/expr/host_expr.h"
#include "pg/values/numeric.h"

typedef struct HostedKey {
    HostExpr host;
    BatchExpr *number;
    ExprContext *evaluation;
} HostedKey;

static Bytes bytes_of_number(Datum number, ValueType type, Scratch *memory) {
    NumericParts parts = numeric_parts(number);
    Int128 scaled;
    /* On a little-endian machine, a narrow integer is the start of a wide one. */
    if (numeric_scaled(&parts, type.scale, &scaled) &&
        magnitude_of(scaled) <= (UInt128)type_highest(type))
        return scratch_copy(memory, (Bytes){(const uint8_t *)&scaled, form_width(type_form(type))});
    const struct varlena *trimmed =
        PG_DETOAST_DATUM_PACKED(DirectFunctionCall1(numeric_trim_scale, number));
    size_t size = VARSIZE_ANY_EXHDR(trimmed);
    uint8_t *padded = scratch_alloc_zeroed(memory, size + sizeof scaled);
    return (Bytes){memcpy(padded, VARDATA_ANY(trimmed), size), size + sizeof scaled};
}

static Cell compute_key(HostExpr *host, uint32_t row, ValueType type, Scratch *memory) {
    const HostedKey *key = (HostedKey *)host;
    bool is_null;
    Datum number = host_expr_datum(key->number, row, &is_null);
    if (is_null)
        return (Cell){scalar_placeholder(FORM_BYTES), FLAG_NULL};
    MemoryContext caller = MemoryContextSwitchTo(key->evaluation->ecxt_per_tuple_memory);
    Cell cell = {{.bytes = bytes_of_number(number, key->number->type, memory)}};
    MemoryContextSwitchTo(caller);
    return cell;
}

BatchExpr *number_key_of(Pass *pass, BatchExpr *number) {
    HostedKey *hosted = SCRATCH_ARRAY(&pass->memory, HostedKey, 1);
    *hosted = (HostedKey){
        {compute_key, number->host->cache_limit}, number, pass->input->layout->evaluation};
    BatchExpr *bytes = expr_function((Function){exact_as_bytes}, type_of(TYPE_OPAQUE), number->args,
                                     1, &pass->memory);
    BatchExpr *settled = expr_create(EXPR_SETTLED, bytes->type, &bytes, 1, &pass->memory);
    settled->host = &hosted->host;
    return settled;
}
