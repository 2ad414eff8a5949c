#include "pg/values/shown_value.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "base/utf8.h"
#include "pg/host/host.h"
#include "pg/values/types.h"

#define MOST_SHOWN_BYTES 100

static char *as_hexadecimal(Bytes bytes) {
    size_t size = Min(bytes.size, MOST_SHOWN_BYTES / 2);
    char *digits = palloc0(2 * size + 1);
    hex_encode((const char *)bytes.data, size, digits);
    return psprintf("\\x%s%s", digits, size < bytes.size ? "..." : "");
}

static char *as_text(Bytes bytes) {
    int size =
        pg_encoding_mbcliplen(PG_UTF8, (const char *)bytes.data, (int)bytes.size, MOST_SHOWN_BYTES);
    return psprintf("\"%s%s\"", printable_text((Bytes){bytes.data, (size_t)size}),
                    (size_t)size < bytes.size ? "..." : "");
}

char *shown_value(const Conversion *conversion, Scalar stored) {
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    TypeId type = conversion->type.id;
    if ((type == TYPE_TEXT || type == TYPE_JSON) && utf8_is_valid(stored.bytes))
        return as_text(stored.bytes);
    if (type_form(conversion->type) == FORM_BYTES && type != TYPE_UUID && type != TYPE_LONG_DECIMAL)
        return as_hexadecimal(stored.bytes);

    Vector converted = conversion_apply(conversion, &(Vector){.values = &stored}, 1, &memory);
    if (vector_flag(&converted, 0) &&
        !conversion_kept_value(conversion,
                               values_get(converted.values, type_form(conversion->type), 0)))
        return leaf_form(conversion->leaf) == FORM_BYTES
                   ? as_hexadecimal(stored.bytes)
                   : psprintf(INT64_FORMAT, (int64)stored.integer);
    Oid output;
    getTypeOutputInfo(sql_type_of(conversion->type).id, &output, &(bool){false});
    return OidOutputFunctionCall(output, datum_of_converted(conversion, &converted, 0, &memory));
}
