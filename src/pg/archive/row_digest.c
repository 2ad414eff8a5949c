#include "pg/archive/row_digest.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/hash.h"
#include "pg/write/portable_text.h"

RowDigest row_digest_for(TupleDesc descriptor) {
    RowDigest digest = {.outputs = palloc(descriptor->natts * sizeof(FmgrInfo)),
                        .row_context = AllocSetContextCreate(
                            CurrentMemoryContext, "parquet_fdw row", ALLOCSET_DEFAULT_SIZES)};
    for (int i = 0; i < descriptor->natts; i++)
        digest.outputs[i] = output_function_of(TupleDescAttr(descriptor, i)->atttypid);
    initStringInfo(&digest.image);
    return digest;
}

/* The common types have one form for each value, which is quicker to take than their text. */
static Bytes image_of(const Datum *value, Form_pg_attribute attribute, FmgrInfo *output) {
    switch (attribute->atttypid) {
    case FLOAT4OID:
    case FLOAT8OID:
        if (attribute->atttypid == FLOAT4OID ? __builtin_isnan(DatumGetFloat4(*value))
                                             : __builtin_isnan(DatumGetFloat8(*value)))
            return bytes_of_string("NaN");
        return (Bytes){(const uint8_t *)value, (size_t)attribute->attlen};
    case BOOLOID:
    case INT2OID:
    case INT4OID:
    case INT8OID:
    case DATEOID:
    case TIMESTAMPOID:
    case TIMESTAMPTZOID:
        return (Bytes){(const uint8_t *)value, (size_t)attribute->attlen};
    case TEXTOID:
    case VARCHAROID:
    case BYTEAOID: {
        const struct varlena *stored = PG_DETOAST_DATUM_PACKED(*value);
        return (Bytes){(const uint8_t *)VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored)};
    }
    default:
        return bytes_of_string(portable_text(output, *value));
    }
}

void row_digest_add(RowDigest *digest, TupleTableSlot *row) {
    CHECK_FOR_INTERRUPTS();
    slot_getallattrs(row);
    MemoryContextReset(digest->row_context);
    MemoryContext caller = MemoryContextSwitchTo(digest->row_context);
    resetStringInfo(&digest->image);
    for (int i = 0; i < row->tts_tupleDescriptor->natts; i++) {
        XXH128_hash_t hash = {0};
        if (!row->tts_isnull[i]) {
            Bytes image = image_of(&row->tts_values[i], TupleDescAttr(row->tts_tupleDescriptor, i),
                                   &digest->outputs[i]);
            hash = XXH3_128bits(image.data, image.size);
        }
        appendBinaryStringInfo(&digest->image, (const char *)&hash, sizeof hash);
    }
    MemoryContextSwitchTo(caller);
    XXH128_hash_t hash = XXH3_128bits(digest->image.data, (size_t)digest->image.len);
    digest->sum += (UInt128)hash.high64 << 64 | hash.low64;
    digest->count++;
}
