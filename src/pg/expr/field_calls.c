#include "pg/expr/field_calls.h"

#include <float.h>

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/expr/translate_call.h"
#include "pg/syntax/field_tests.h"
#include "pg/values/numeric.h"

static BatchExpr *column_for(Translator *translator, const FieldPath *path, FieldReading reading,
                             SqlType type) {
    BatchLayout *layout = translator->layout;
    if (value_type_of(type).id == TYPE_OPAQUE)
        return NULL;
    int column = batch_layout_find_field(layout, &(FieldColumn){*path, reading, type});
    return column == ABSENT
               ? NULL
               : expr_column(column, layout->types[column], translator->builder.memory);
}

static BatchExpr *is_absent(Translator *translator, const FieldPath *path) {
    return build_test(&translator->builder, EXPR_IS_NULL,
                      column_for(translator, path, READ_PRESENCE, (SqlType){INT4OID, -1}));
}

static SqlType type_of_expression(const Expr *expr) {
    return (SqlType){exprType((const Node *)expr), exprTypmod((const Node *)expr)};
}

/* The result is PostgreSQL's to compute for each row, from the nested column. */
static BatchExpr *left_to_host(Translator *translator, ValueType type) {
    BatchExpr *unknown = expr_create(EXPR_UNKNOWN, type, NULL, 0, translator->builder.memory);
    unknown->sole_column = SEVERAL_COLUMNS;
    return unknown;
}

BatchExpr *translate_as_field(Translator *translator, const Expr *expr) {
    FieldPath path;
    bool is_cast = IsA(expr, CoerceViaIO);
    if (IsA(expr, Var) ||
        !field_path_of(is_cast ? ((const CoerceViaIO *)expr)->arg : expr, &path) ||
        (is_cast && !path.gives_text))
        return NULL;
    return column_for(translator, &path, path.gives_text ? READ_TEXT : READ_DECLARED,
                      type_of_expression(expr));
}

BatchExpr *translate_as_list(Translator *translator, const Expr *array) {
    FieldPath path;
    SqlType type = type_of_expression(array);
    type.id = get_element_type(type.id);
    return OidIsValid(type.id) && field_path_of(array, &path) &&
                   field_path_add(&path, (FieldStep){STEP_ALL_ELEMENTS})
               ? column_for(translator, &path, READ_DECLARED, type)
               : NULL;
}

/* Compares a field, or each element of a list, with a value. */
static BatchExpr *equals(Translator *translator, BatchExpr *field, BatchExpr *value,
                         Oid collation) {
    if (!field || !field->type.is_list)
        return translate_compared(translator, COMPARE_EQUAL, collation, field, value);
    BatchExpr *element = expr_column(field->column, element_type_of(field->type), field->memory),
              *test = translate_compared(translator, COMPARE_EQUAL, collation, element, value);
    if (!test || test->args[0] != element)
        return NULL;
    return expr_create(EXPR_IN_LIST, test->type, (BatchExpr *[]){field, test->args[1]}, 2,
                       field->memory);
}

/*
 * A JSON number is compared in a type that holds it exactly, and that files often have. Two numbers
 * of at most fifteen digits are equal if their doubles are.
 */
static BatchExpr *equals_number(Translator *translator, const FieldPath *path, Datum number) {
    const ExprBuilder *builder = &translator->builder;
    NumericParts parts = numeric_parts(DirectFunctionCall1(numeric_trim_scale, number));
    Int128 digits;
    double real;
    if (parts.shown_scale > WIDE_DIGITS || !numeric_scaled(&parts, parts.shown_scale, &digits))
        return NULL;
    if (parts.shown_scale == 0 && digits == (int64_t)digits)
        return equals(translator, column_for(translator, path, READ_VALUE, (SqlType){INT8OID, -1}),
                      build_integer(builder, TYPE_INT8, (int64_t)digits), InvalidOid);
    if (digits_in(magnitude_of(digits)) > DBL_DIG ||
        !decimal_to_double(digits, parts.shown_scale, &real))
        return NULL;
    return equals(translator, column_for(translator, path, READ_VALUE, (SqlType){FLOAT8OID, -1}),
                  build_float(builder, real), InvalidOid);
}

static BatchExpr *translate_equality(Translator *translator, const FieldTest *test, SqlCall call) {
    const Const *value = test->value;
    const FieldPath *path = &test->path;
    if (path->step_count > 0 && path->steps[path->step_count - 1].kind == STEP_ALL_ELEMENTS) {
        const Expr *array = list_nth(call.args, IsA(linitial(call.args), Const));
        return equals(translator, translate_as_list(translator, array),
                      translate_operand(translator, (Expr *)value), call.collation);
    }
    if (value->consttype == NUMERICOID)
        return equals_number(translator, path, value->constvalue);
    return equals(translator,
                  column_for(translator, path, READ_VALUE, (SqlType){value->consttype, -1}),
                  translate_operand(translator, (Expr *)value), C_COLLATION_OID);
}

/* The result may be NULL where the test is false. */
static BatchExpr *translate_test(Translator *translator, const FieldTest *test, SqlCall call) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr *result = NULL;
    if (test->kind == TEST_PRESENCE)
        result = build_test(builder, EXPR_NOT, is_absent(translator, &test->path));
    if (test->kind == TEST_EQUALITY)
        result = translate_equality(translator, test, call);
    if (!test->parts)
        return result ? result : left_to_host(translator, type_of(TYPE_BOOL));

    /* A deferred part hides those after it, so the parts with kernels go first. */
    int count = list_length(test->parts), front = 0, back = count;
    BatchExpr **parts = SCRATCH_ARRAY(builder->memory, BatchExpr *, count);
    for (int i = 0; i < count; i++) {
        result = translate_test(translator, list_nth(test->parts, i), call);
        parts[result->has_unknown ? --back : front++] = result;
    }
    return count == 1 ? result
                      : build_connective(builder, test->kind == TEST_ALL ? EXPR_AND : EXPR_OR,
                                         parts, count);
}

static BatchExpr *translate_test_of(Translator *translator, const Expr *expr) {
    const ExprBuilder *builder = &translator->builder;
    FieldPath subject;
    const FieldTest *test = field_test_of(expr, &subject);
    if (!test)
        return NULL;
    BatchExpr *truth = translate_test(translator, test, call_of_expression(expr));
    if (!expr_uses_column(truth))
        return NULL;
    if (truth->has_unknown)
        translation_obstacle(translator, UNBOUNDED_OBSTACLE);
    BatchExpr *exact =
        build_choice(builder, is_absent(translator, &subject), build_null(builder, truth->type),
                     build_test(builder, EXPR_IS_TRUE, truth));
    if (exact)
        exact->truth = truth;
    return exact;
}

static BatchExpr *translate_search(Translator *translator, const ScalarArrayOpExpr *search) {
    if (comparison_of_operator(search->opno) != (search->useOr ? COMPARE_EQUAL : COMPARE_UNEQUAL))
        return NULL;
    BatchExpr *list = translate_as_list(translator, lsecond(search->args));
    BatchExpr *found =
        list ? equals(translator, list, translate_operand(translator, linitial(search->args)),
                      search->inputcollid)
             : NULL;
    return search->useOr ? found : build_test(&translator->builder, EXPR_NOT, found);
}

/* A row IS NULL if all its attributes are, and IS NOT NULL if none is. */
static BatchExpr *translate_null_test(Translator *translator, const NullTest *test) {
    const ExprBuilder *builder = &translator->builder;
    FieldPath path;
    if (!field_path_of(test->arg, &path) || path.gives_text)
        return NULL;
    if (!test->argisrow) {
        BatchExpr *is_null =
            type_has_fields(exprType((Node *)test->arg)) ? is_absent(translator, &path) : NULL;
        return test->nulltesttype == IS_NULL ? is_null : build_test(builder, EXPR_NOT, is_null);
    }
    TupleDesc row = lookup_rowtype_tupdesc_copy(getBaseType(exprType((Node *)test->arg)), -1);
    BatchExpr **tests = SCRATCH_ARRAY(builder->memory, BatchExpr *, row->natts);
    int count = 0;
    for (int i = 0; i < row->natts; i++) {
        const char *name = NameStr(TupleDescAttr(row, i)->attname);
        FieldPath attribute = path;
        if (TupleDescAttr(row, i)->attisdropped)
            continue;
        BatchExpr *is_null = field_path_add_key(&attribute, STEP_ATTRIBUTE, name, strlen(name))
                                 ? is_absent(translator, &attribute)
                                 : NULL;
        tests[count++] =
            test->nulltesttype == IS_NULL ? is_null : build_test(builder, EXPR_NOT, is_null);
    }
    return count > 0 ? build_connective(builder, EXPR_AND, tests, count) : NULL;
}

static BatchExpr *translate_length(Translator *translator, const FieldPath *list, Oid function) {
    const ExprBuilder *builder = &translator->builder;
    BatchExpr *length = column_for(translator, list, READ_LENGTH, (SqlType){INT4OID, -1});
    /* An empty array has no dimension. */
    if (length && function == F_ARRAY_LENGTH)
        return build_choice(
            builder,
            build_comparison(builder, COMPARE_EQUAL, length, build_integer(builder, TYPE_INT4, 0)),
            build_null(builder, length->type), length);
    return length;
}

/*
 * For a JSON value of another kind the cast fails, and for a JSON null that depends on the version.
 */
static BatchExpr *translate_json_cast(Translator *translator, SqlCall call) {
    static const Oid casts[] = {F_BOOL_JSONB, F_INT2_JSONB,    F_INT4_JSONB,
                                F_INT8_JSONB, F_NUMERIC_JSONB, F_FLOAT8_JSONB};
    const ExprBuilder *builder = &translator->builder;
    FieldPath path;
    for (int i = 0; i < COUNT_OF(casts); i++) {
        if (call.function != casts[i] || !field_path_of(linitial(call.args), &path))
            continue;
        BatchExpr *value =
                      column_for(translator, &path, READ_VALUE, (SqlType){call.result_type, -1}),
                  *cast = value ? build_choice(builder, build_test(builder, EXPR_IS_NULL, value),
                                               left_to_host(translator, value->type), value)
                                : NULL;
        /* Rows without such a value are the exception, so this counts as a kernel. */
        if (cast)
            cast->has_unknown = false;
        return cast;
    }
    return NULL;
}

BatchExpr *translate_on_fields(Translator *translator, const Expr *expr) {
    if (IsA(expr, NullTest))
        return translate_null_test(translator, (const NullTest *)expr);
    if (IsA(expr, ScalarArrayOpExpr))
        return translate_search(translator, (const ScalarArrayOpExpr *)expr);
    SqlCall call = call_of_expression(expr);
    FieldPath list;
    if (is_length_of_field(expr, &list))
        return translate_length(translator, &list, call.function);
    BatchExpr *result = translate_as_field(translator, expr);
    result = result ? result : translate_test_of(translator, expr);
    return result ? result : translate_json_cast(translator, call);
}
