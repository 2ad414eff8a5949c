#include "pg/syntax/field_path.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "base/utf8.h"
#include "pg/syntax/call_parts.h"

bool type_has_fields(Oid type) {
    return type == JSONBOID || type_is_array(type) || get_typtype(type) == TYPTYPE_COMPOSITE;
}

bool field_path_add(FieldPath *path, FieldStep step) {
    if (path->step_count == MOST_FIELD_STEPS)
        return false;
    path->steps[path->step_count++] = step;
    return true;
}

/* Files hold UTF-8, with which other encodings agree only on ASCII. */
bool field_path_add_key(FieldPath *path, StepKind kind, const char *key, size_t size) {
    Bytes copy = {memcpy(palloc0(size + 1 + SLACK_BYTES), key, size), size};
    return (GetDatabaseEncoding() == PG_UTF8 || utf8_all_ascii(&copy, 1)) &&
           field_path_add(path, (FieldStep){kind, {copy}});
}

static bool add_text_key(FieldPath *path, Datum key) {
    const text *stored = DatumGetTextPP(key);
    return field_path_add_key(path, STEP_JSON, VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored));
}

/* A member of the list of #> is a key, and if it reads as an integer, an index too. */
static bool add_key_or_index(FieldPath *path, Datum key) {
    if (!add_text_key(path, key))
        return false;
    JsonStep *step = &path->steps[path->step_count - 1].to;
    const char *digits = (const char *)step->key.data;
    char *end;
    long index = strtol(digits, &end, 10);
    step->has_index =
        end != digits && *end == '\0' && index > PG_INT32_MIN && index <= PG_INT32_MAX;
    step->index = step->has_index ? (int32)index : 0;
    return true;
}

static bool add_list_of_keys(FieldPath *path, const Const *list) {
    ListCell *cell;
    foreach (cell, elements_of_constant(list))
        if (!as_known_value(lfirst(cell)) ||
            !add_key_or_index(path, lfirst_node(Const, cell)->constvalue))
            return false;
    return true;
}

static bool path_of_call(const Expr *expr, FieldPath *path) {
    SqlCall call = call_of_expression(expr);
    Oid function = call.function;
    bool is_by_key = function == F_JSONB_OBJECT_FIELD || function == F_JSONB_OBJECT_FIELD_TEXT,
         is_by_index = function == F_JSONB_ARRAY_ELEMENT || function == F_JSONB_ARRAY_ELEMENT_TEXT,
         is_by_list = function == F_JSONB_EXTRACT_PATH || function == F_JSONB_EXTRACT_PATH_TEXT;
    const Const *step =
        is_by_key || is_by_index || is_by_list ? as_known_value(lsecond(call.args)) : NULL;
    if (!step || !field_path_of(linitial(call.args), path))
        return false;
    path->gives_text = call.result_type == TEXTOID;
    if (is_by_index)
        return field_path_add(
            path,
            (FieldStep){STEP_JSON, {.has_index = true, .index = DatumGetInt32(step->constvalue)}});
    return is_by_key ? add_text_key(path, step->constvalue) : add_list_of_keys(path, step);
}

static bool path_of_subscripts(const SubscriptingRef *subscripts, FieldPath *path) {
    ListCell *cell;
    if (subscripts->refassgnexpr || subscripts->reflowerindexpr ||
        (subscripts->refcontainertype != JSONBOID &&
         (!type_is_array(subscripts->refcontainertype) ||
          list_length(subscripts->refupperindexpr) != 1)) ||
        !field_path_of(subscripts->refexpr, path))
        return false;
    foreach (cell, subscripts->refupperindexpr) {
        const Const *index = as_known_value(lfirst(cell));
        if (!index)
            return false;
        int32 number = DatumGetInt32(index->constvalue);
        if (subscripts->refcontainertype != JSONBOID)
            return number > 0 &&
                   field_path_add(
                       path, (FieldStep){STEP_ELEMENT, {.has_index = true, .index = number - 1}});
        if (!add_key_or_index(path, index->consttype == INT4OID
                                        ? CStringGetTextDatum(psprintf("%d", number))
                                        : index->constvalue))
            return false;
    }
    return true;
}

static bool path_of_attribute(const FieldSelect *select, FieldPath *path) {
    if (!field_path_of(select->arg, path))
        return false;
    Oid row = get_typ_typrelid(exprType((Node *)select->arg));
    const char *name = OidIsValid(row) ? get_attname(row, select->fieldnum, true) : NULL;
    return name && field_path_add_key(path, STEP_ATTRIBUTE, name, strlen(name));
}

bool field_path_of(const Expr *expr, FieldPath *path) {
    const Var *column = (const Var *)expr;
    check_stack_depth();
    switch (nodeTag(expr)) {
    case T_Var:
        path->column = column;
        path->step_count = 0;
        path->gives_text = false;
        return column->varattno > 0 && column->varlevelsup == 0 && type_has_fields(column->vartype);
    case T_SubscriptingRef:
        return path_of_subscripts((const SubscriptingRef *)expr, path);
    case T_FieldSelect:
        return path_of_attribute((const FieldSelect *)expr, path);
    default:
        return path_of_call(expr, path);
    }
}

bool field_path_has_step_to_all(const FieldPath *path) {
    for (int i = 0; i < path->step_count; i++)
        if (path->steps[i].kind == STEP_ALL_ELEMENTS || path->steps[i].kind == STEP_ALL_IN_JSON)
            return true;
    return false;
}

static bool steps_equal(const FieldStep *a, const FieldStep *b) {
    return a->kind == b->kind && a->to.has_index == b->to.has_index && a->to.index == b->to.index &&
           (a->to.key.data && b->to.key.data ? bytes_equal(a->to.key, b->to.key)
                                             : a->to.key.data == b->to.key.data);
}

bool field_paths_equal(const FieldPath *a, const FieldPath *b) {
    if (a->column->varattno != b->column->varattno || a->step_count != b->step_count)
        return false;
    for (int i = 0; i < a->step_count; i++)
        if (!steps_equal(&a->steps[i], &b->steps[i]))
            return false;
    return true;
}
