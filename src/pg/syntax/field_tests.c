#include "pg/syntax/field_tests.h"

#include "access/transam.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"

#include "pg/syntax/call_parts.h"
#include "pg/values/types.h"

/* A constant with more members than this is left to PostgreSQL. */
#define MOST_TESTED_MEMBERS 64

static FieldTest *new_test(FieldTestKind kind, const FieldPath *path, List *parts, Const *value) {
    FieldTest *test = palloc(sizeof *test);
    *test = (FieldTest){kind, *path, parts, value};
    return test;
}

static Const *text_constant(Datum text) {
    return makeConst(TEXTOID, -1, C_COLLATION_OID, -1, text, false, false);
}

static FieldTest *test_of_scalar(const FieldPath *path, const JsonbValue *scalar) {
    Const *value = NULL;
    if (scalar->type == jbvString)
        value = text_constant(PointerGetDatum(
            cstring_to_text_with_len(scalar->val.string.val, scalar->val.string.len)));
    else if (scalar->type == jbvNumeric)
        value = makeConst(NUMERICOID, -1, InvalidOid, -1, PointerGetDatum(scalar->val.numeric),
                          false, false);
    else if (scalar->type == jbvBool)
        value = (Const *)makeBoolConst(scalar->val.boolean, false);
    return new_test(value ? TEST_EQUALITY : TEST_OF_SHAPE, path, NIL, value);
}

/* At the top, and only there, an array counts as having each of its scalars. */
static FieldTest *test_of_scalar_or_array(const FieldPath *path, const JsonbValue *scalar) {
    FieldPath elements = *path;
    if (!field_path_add(&elements, (FieldStep){STEP_ALL_IN_JSON}))
        return new_test(TEST_OF_WHOLE, path, NIL, NULL);
    return new_test(TEST_ANY, path,
                    list_make2(test_of_scalar(path, scalar), test_of_scalar(&elements, scalar)),
                    NULL);
}

/*
 * Two tests below one step to all elements must hold for the same element, which kernels cannot
 * tell. They still rule out most rows, and PostgreSQL decides the rest.
 */
static FieldTest *test_of_container(const FieldPath *path, JsonbContainer *container) {
    int count = (int)JsonContainerSize(container);
    List *parts = NIL;
    check_stack_depth();
    if (count > MOST_TESTED_MEMBERS)
        return new_test(TEST_OF_WHOLE, path, NIL, NULL);
    JsonbIterator *iterator = JsonbIteratorInit(container);
    FieldPath inner = *path;
    JsonbValue member;
    for (JsonbIteratorToken token;
         (token = JsonbIteratorNext(&iterator, &member, true)) != WJB_DONE;) {
        if (token == WJB_KEY || token == WJB_ELEM) {
            inner = *path;
            if (token == WJB_KEY ? !field_path_add_key(&inner, STEP_JSON, member.val.string.val,
                                                       (size_t)member.val.string.len)
                                 : field_path_has_step_to_all(path) ||
                                       !field_path_add(&inner, (FieldStep){STEP_ALL_IN_JSON}))
                return new_test(TEST_OF_WHOLE, path, NIL, NULL);
        }
        if (token == WJB_VALUE || token == WJB_ELEM)
            parts = lappend(parts, member.type == jbvBinary
                                       ? test_of_container(&inner, member.val.binary.data)
                                       : test_of_scalar(&inner, &member));
    }
    if (count == 0 || (count > 1 && field_path_has_step_to_all(path)))
        parts = lappend(parts, new_test(TEST_OF_SHAPE, path, NIL, NULL));
    return new_test(TEST_ALL, path, parts, NULL);
}

static FieldTest *test_of_containment(const FieldPath *path, const Const *contained) {
    JsonbContainer *root = &DatumGetJsonbP(contained->constvalue)->root;
    return JsonContainerIsScalar(root)
               ? test_of_scalar_or_array(path, getIthJsonbValueFromContainer(root, 0))
               : test_of_container(path, root);
}

/* The SQL operator ? finds a key of an object, a string in an array, or a string by itself. */
static FieldTest *test_of_key(const FieldPath *path, const Const *key) {
    text *name = DatumGetTextPP(key->constvalue);
    JsonbValue string = {jbvString, {.string = {(int)VARSIZE_ANY_EXHDR(name), VARDATA_ANY(name)}}};
    FieldPath member = *path;
    if (!field_path_add_key(&member, STEP_JSON, VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name)))
        return new_test(TEST_OF_WHOLE, path, NIL, NULL);
    return new_test(TEST_ANY, path,
                    list_make2(new_test(TEST_PRESENCE, &member, NIL, NULL),
                               test_of_scalar_or_array(path, &string)),
                    NULL);
}

static FieldTest *test_of_element(const FieldPath *path, const Const *element) {
    FieldPath elements = *path;
    return field_path_add(&elements, (FieldStep){STEP_ALL_ELEMENTS})
               ? new_test(TEST_EQUALITY, &elements, NIL, (Const *)element)
               : new_test(TEST_OF_WHOLE, path, NIL, NULL);
}

static FieldTest *test_of_each(FieldTestKind kind, const FieldPath *path, const Const *array,
                               FieldTest *(*test_of)(const FieldPath *, const Const *)) {
    List *members = elements_of_constant(array), *parts = NIL;
    ListCell *cell;
    foreach (cell, members) {
        if (!as_known_value(lfirst(cell)) || list_length(members) > MOST_TESTED_MEMBERS)
            return NULL;
        parts = lappend(parts, test_of(path, lfirst(cell)));
    }
    return parts ? new_test(kind, path, parts, NULL) : NULL;
}

FieldTest *field_test_of(const Expr *expr, FieldPath *subject) {
    SqlCall call = call_of_expression(expr);
    if (call.result_type != BOOLOID || list_length(call.args) != 2)
        return NULL;
    bool is_reversed = call.function == F_JSONB_CONTAINED || call.function == F_ARRAYCONTAINED ||
                       (call.function == F_ARRAYOVERLAP && IsA(linitial(call.args), Const));
    const Const *constant = as_known_value(list_nth(call.args, !is_reversed));
    if (!constant || !field_path_of(list_nth(call.args, is_reversed), subject))
        return NULL;
    switch (call.function) {
    case F_JSONB_CONTAINS:
    case F_JSONB_CONTAINED:
        return test_of_containment(subject, constant);
    case F_JSONB_EXISTS:
        return test_of_key(subject, constant);
    case F_JSONB_EXISTS_ANY:
    case F_JSONB_EXISTS_ALL:
        return test_of_each(call.function == F_JSONB_EXISTS_ANY ? TEST_ANY : TEST_ALL, subject,
                            constant, test_of_key);
    case F_ARRAYCONTAINS:
    case F_ARRAYCONTAINED:
    case F_ARRAYOVERLAP:
        return test_of_each(call.function == F_ARRAYOVERLAP ? TEST_ANY : TEST_ALL, subject,
                            constant, test_of_element);
    default:
        return NULL;
    }
}

bool is_length_of_field(const Expr *expr, FieldPath *list) {
    SqlCall call = call_of_expression(expr);
    const Const *dimension =
        call.function == F_ARRAY_LENGTH ? as_known_value(lsecond(call.args)) : NULL;
    return (call.function == F_CARDINALITY || call.function == F_JSONB_ARRAY_LENGTH ||
            (dimension && DatumGetInt32(dimension->constvalue) == 1)) &&
           field_path_of(linitial(call.args), list);
}

Expr *unnested_array(const Expr *expr) {
    SqlCall call = call_of_expression(expr);
    return call.function == F_UNNEST_ANYARRAY ? linitial(call.args) : NULL;
}

/* Comparing the elements of an array can fail only if their type is not a plain one. */
static bool has_plain_elements(const Expr *array) {
    Oid element = get_element_type(exprType((const Node *)array));
    return !OidIsValid(element) ||
           (value_type_of((SqlType){element, -1}).id != TYPE_OPAQUE &&
            (!type_is_collatable(element) || OidIsValid(exprCollation((const Node *)array))));
}

bool is_field_expression(const Expr *expr, const Var **column) {
    FieldPath path;
    const ScalarArrayOpExpr *search = (const ScalarArrayOpExpr *)expr;
    bool is_field;
    if (IsA(expr, ScalarArrayOpExpr))
        is_field = IsA(linitial(search->args), Const) && search->opno < FirstGenbkiObjectId &&
                   get_func_leakproof(get_opcode(search->opno)) &&
                   field_path_of(lsecond(search->args), &path);
    else if (field_path_of(expr, &path))
        is_field = !IsA(expr, Var);
    else if (field_test_of(expr, &path))
        is_field = has_plain_elements(linitial(call_of_expression(expr).args));
    else
        is_field = call_of_expression(expr).function != F_JSONB_ARRAY_LENGTH &&
                   is_length_of_field(expr, &path);
    *column = is_field ? path.column : NULL;
    return is_field;
}

bool is_field_placeholder(const Node *node) {
    const PlaceHolderVar *placeholder = (const PlaceHolderVar *)node;
    const Var *column;
    int table;
    return IsA(node, PlaceHolderVar) && placeholder->phlevelsup == 0 &&
           is_field_expression(placeholder->phexpr, &column) &&
           bms_get_singleton_member(placeholder->phrels, &table) && table == (int)column->varno;
}

static Node *unwrap(Node *node, void *unused) {
    return node && is_field_placeholder(node) ? (Node *)((PlaceHolderVar *)node)->phexpr
                                              : expression_tree_mutator(node, unwrap, NULL);
}

Expr *without_field_placeholders(Expr *expr) {
    return (Expr *)unwrap((Node *)expr, NULL);
}
