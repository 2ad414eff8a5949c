#include "pg/expr/text_calls.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "engine/functions/text_building.h"
#include "engine/functions/text_case.h"
#include "engine/functions/text_forms.h"
#include "pg/values/collation.h"
#include "pg/values/types.h"

static bool is_in_utf8(Translator *translator) {
    return GetDatabaseEncoding() == PG_UTF8 ||
           translation_obstacle(translator, "the database is not in UTF-8");
}

BatchExpr *translate_text_call(Translator *translator, const SqlCall *call) {
    return is_in_utf8(translator) ? translate_plain_call(translator, call) : NULL;
}

BatchExpr *translate_text_search(Translator *translator, const SqlCall *call) {
    return collation_equates_bytes(call->collation) ? translate_text_call(translator, call) : NULL;
}

BatchExpr *translate_text_part(Translator *translator, const SqlCall *call) {
    const Const *second = as_known_value(lsecond(call->args));
    SqlCall part = *call;
    if (second && (call->function == F_LEFT ? DatumGetInt32(second->constvalue) >= 0
                                            : DatumGetInt32(second->constvalue) <= 1))
        part.kernel.traits |= IS_MONOTONIC;
    return translate_text_call(translator, &part);
}

/* Returns the value as its type's output function writes it, or NULL. */
static BatchExpr *written(Translator *translator, BatchExpr *value) {
    if (value->type.id == TYPE_TEXT)
        return value;
    bool is_as_in_json =
        type_is_exact(value->type) || (value->type.id == TYPE_DATE && DateStyle == USE_ISO_DATES);
    return is_as_in_json
               ? translate_kernel(translator, writer_of(value->type), type_of(TYPE_TEXT), &value, 1)
               : NULL;
}

BatchExpr *translate_text_cast(Translator *translator, const CoerceViaIO *cast) {
    BatchExpr *value = translate_operand(translator, cast->arg);
    ValueType type = value_type_of((SqlType){cast->resulttype, -1});
    if (type.id == TYPE_TEXT)
        return written(translator, value);
    Function reader = reader_of(type, translator->builder.zone);
    return value->type.id == TYPE_TEXT && reader.kernel
               ? translate_kernel(translator, reader, type, &value, 1)
               : NULL;
}

BatchExpr *translate_concat(Translator *translator, const SqlCall *call) {
    int count = list_length(call->args);
    BatchExpr **args = SCRATCH_ARRAY(translator->builder.memory, BatchExpr *, count);
    for (int i = 0; i < count; i++) {
        /* Since concat() takes any type, a quoted literal has not been given one. */
        const Const *literal = list_nth(call->args, i);
        args[i] = IsA(literal, Const) && literal->consttype == UNKNOWNOID
                      ? translate_constant(
                            translator, TEXTOID,
                            literal->constisnull
                                ? 0
                                : CStringGetTextDatum(DatumGetCString(literal->constvalue)),
                            literal->constisnull)
                      : translate_argument(translator, call, i);
        args[i] = args[i] ? written(translator, args[i]) : NULL;
    }
    return is_in_utf8(translator)
               ? translate_kernel(translator, (Function){text_concatenate, SEES_NULLS},
                                  type_of(TYPE_TEXT), args, count)
               : NULL;
}

typedef struct CollatedChange {
    CaseChange base;
    Oid collation;
} CollatedChange;

/* Has PostgreSQL change the case of `before` followed by `rest`. */
static Bytes changed_by_host(const CaseChange *change, const char *before, Bytes rest) {
    char *joined = psprintf("%s%.*s", before, (int)rest.size, (const char *)rest.data);
    text *input = cstring_to_text(joined),
         *output = DatumGetTextPP(DirectFunctionCall1Coll(
             change->makes_upper ? upper : lower, ((const CollatedChange *)change)->collation,
             PointerGetDatum(input)));
    Bytes result = scratch_copy(
        change->memory, (Bytes){(const uint8_t *)VARDATA_ANY(output), VARSIZE_ANY_EXHDR(output)});
    pfree(joined);
    pfree(input);
    pfree(output);
    return result;
}

/*
 * Under ICU, a Greek letter's case may depend on its place in a word, and on its neighbour's
 * accent.
 */
static bool is_greek(Bytes character) {
    pg_wchar code = utf8_to_unicode(character.data);
    return (code >= 0x370 && code < 0x400) || (code >= 0x1f00 && code < 0x2000);
}

/* Some languages drop or add a dot where a mark follows the letter i, so that is tried too. */
static Bytes change_character(const CaseChange *change, Bytes character) {
    const char *letter = change->makes_upper ? "i" : "I";
    Bytes alone = changed_by_host(change, "", character),
          first = changed_by_host(change, letter, bytes_of_string("")),
          both = changed_by_host(change, letter, character);
    bool is_independent = !is_greek(character) && bytes_start_with(both, first) &&
                          bytes_equal(bytes_after(both, first.size), alone);
    return is_independent && alone.size <= LONGEST_CASE_FORM ? alone : (Bytes){0};
}

/* This is false in Turkish, where the partner of I has no dot. */
static bool is_plain_for_ascii(const CaseChange *change) {
    uint8_t all[127], expected[127];
    for (int i = 0; i < COUNT_OF(all); i++) {
        all[i] = (uint8_t)(i + 1);
        expected[i] = (change->makes_upper ? pg_ascii_toupper : pg_ascii_tolower)(all[i]);
    }
    return bytes_equal(changed_by_host(change, "", (Bytes){all, sizeof all}),
                       (Bytes){expected, sizeof expected});
}

BatchExpr *with_case_changed(Translator *translator, BatchExpr *text, bool makes_upper,
                             Oid collation) {
    if (!OidIsValid(collation) || !is_in_utf8(translator))
        return NULL;
    Scratch *memory = translator->builder.memory;
    CollatedChange *change = SCRATCH_ARRAY(memory, CollatedChange, 1);
    *change = (CollatedChange){{makes_upper, false, change_character, memory}, collation};
    change->base.is_plain_for_ascii = is_plain_for_ascii(&change->base);
    return translate_kernel(translator, (Function){text_change_case, 0, change}, type_of(TYPE_TEXT),
                            &text, 1);
}

BatchExpr *translate_change_of_case(Translator *translator, const SqlCall *call) {
    return with_case_changed(translator, translate_argument(translator, call, 0),
                             call->function == F_UPPER_TEXT, call->collation);
}
