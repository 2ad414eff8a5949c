#include "pg/expr/pattern_calls.h"

#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"

#include "pg/expr/constant_folding.h"
#include "pg/expr/text_calls.h"
#include "pg/syntax/required_text.h"
#include "pg/values/collation.h"

/* Returns the text of the call's pattern if kernels may match it by bytes; or else NULL. */
static const Bytes *pattern_of(Translator *translator, const SqlCall *call, Expr *pattern) {
    const BatchExpr *constant = translate_operand(translator, pattern);
    if (!collation_equates_bytes(call->collation))
        translation_obstacle(translator, COLLATION_OBSTACLE);
    else if (constant->kind == EXPR_CONSTANT && !constant->constant.flag)
        return &constant->constant.value.bytes;
    return NULL;
}

static BatchExpr *like(Translator *translator, BatchExpr *text, Bytes pattern_text) {
    LikePattern *pattern = like_compile(pattern_text, translator->builder.memory);
    if (!text || !pattern || (pattern->has_single_wildcards && GetDatabaseEncoding() != PG_UTF8))
        return NULL;
    BatchExpr *test =
        expr_create(EXPR_LIKE, type_of(TYPE_BOOL), &text, 1, translator->builder.memory);
    test->pattern = pattern;
    return test;
}

/* Tests for a literal, with anything before and after it unless it is anchored there. */
static BatchExpr *contains(Translator *translator, BatchExpr *text, RequiredText required) {
    uint8_t *pattern = scratch_alloc(translator->builder.memory, 2 * required.text.size + 2),
            *to = pattern;
    if (!required.is_at_start)
        *to++ = '%';
    for (size_t i = 0; i < required.text.size; i++) {
        *to++ = '\\';
        *to++ = required.text.data[i];
    }
    if (!required.is_at_end)
        *to++ = '%';
    return like(translator, text, (Bytes){pattern, (size_t)(to - pattern)});
}

/* In UTF-8, PostgreSQL's own ILIKE is LIKE on both sides in lower case. */
BatchExpr *translate_like(Translator *translator, const SqlCall *call) {
    BatchExpr *value = translate_argument(translator, call, 0);
    const Bytes *pattern = pattern_of(translator, call, lsecond(call->args));
    if (!pattern)
        return NULL;
    Bytes matched = *pattern;
    if (call->function == F_TEXTICLIKE || call->function == F_TEXTICNLIKE) {
        value = with_case_changed(translator, value, false, call->collation);
        matched = bytes_of_string(TextDatumGetCString(
            DirectFunctionCall1Coll(lower, call->collation,
                                    PointerGetDatum(cstring_to_text_with_len(
                                        (const char *)matched.data, (int)matched.size)))));
    }
    BatchExpr *test = like(translator, value, matched);
    return call->function == F_TEXTLIKE || call->function == F_TEXTICLIKE
               ? test
               : build_test(&translator->builder, EXPR_NOT, test);
}

BatchExpr *translate_starts_with(Translator *translator, const SqlCall *call) {
    BatchExpr *text = translate_argument(translator, call, 0);
    const Bytes *prefix = pattern_of(translator, call, lsecond(call->args));
    return prefix ? contains(translator, text, (RequiredText){*prefix, .is_at_start = true}) : NULL;
}

/* A wrong pattern must raise its error even if no row has the text that it seems to require. */
static bool compiles(Translator *translator, const SqlCall *call) {
    Const *empty =
        makeConst(TEXTOID, -1, call->collation, -1, CStringGetTextDatum(""), false, false);
    FuncExpr *trial = makeFuncExpr(call->function, BOOLOID, list_make2(empty, lsecond(call->args)),
                                   InvalidOid, call->collation, COERCE_EXPLICIT_CALL);
    NullableDatum result;
    return try_evaluate(ExecInitExpr((Expr *)trial, NULL), translator->layout->evaluation, &result);
}

BatchExpr *translate_regular_expression(Translator *translator, const SqlCall *call) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr *value = translate_argument(translator, call, 0);
    const Bytes *pattern = pattern_of(translator, call, lsecond(call->args));
    if (!pattern || !as_known_value(lsecond(call->args)) || value->has_unknown ||
        !compiles(translator, call))
        return NULL;
    RequiredText required = required_text_of(*pattern, builder->memory);
    if (required.text.size == 0)
        return NULL;
    BatchExpr *tests[] = {
        contains(translator, value, required),
        expr_create(EXPR_UNKNOWN, type_of(TYPE_BOOL), &value, 1, builder->memory)};
    tests[1]->is_strict = true;
    if (!required.is_sufficient && !required.is_at_start)
        translation_obstacle(translator, UNBOUNDED_OBSTACLE);
    BatchExpr *matches =
        required.is_sufficient ? tests[0] : build_connective(builder, EXPR_AND, tests, 2);
    return call->function == F_TEXTREGEXEQ ? matches : build_test(builder, EXPR_NOT, matches);
}
