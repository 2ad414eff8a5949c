#include "pg/syntax/field_uses.h"

#include "nodes/nodeFuncs.h"
#include "utils/fmgroids.h"

#include "pg/syntax/call_parts.h"
#include "pg/syntax/field_tests.h"

static void add_use(List **uses, const FieldPath *path, bool needs_whole) {
    FieldUse *use = palloc(sizeof *use);
    *use = (FieldUse){*path, needs_whole};
    *uses = lappend(*uses, use);
}

static void add_uses_of_test(List **uses, const FieldTest *test) {
    ListCell *cell;
    foreach (cell, test->parts)
        add_uses_of_test(uses, lfirst(cell));
    /* An array's element may be a row, which is compared in full. */
    bool is_in_array = test->kind == TEST_EQUALITY && test->path.step_count > 0 &&
                       test->path.steps[test->path.step_count - 1].kind == STEP_ALL_ELEMENTS;
    if (!test->parts)
        add_use(uses, &test->path, test->kind == TEST_OF_WHOLE || is_in_array);
}

static bool asks_only_for_kind(const Expr *expr, FieldPath *path) {
    if (IsA(expr, NullTest))
        return !((const NullTest *)expr)->argisrow &&
               field_path_of(((const NullTest *)expr)->arg, path);
    SqlCall call = call_of_expression(expr);
    return (call.function == F_JSONB_TYPEOF && field_path_of(linitial(call.args), path)) ||
           is_length_of_field(expr, path);
}

static bool collect_uses(Node *node, void *uses) {
    FieldPath path;
    const FieldTest *test;
    if (!node)
        return false;
    if (field_path_of((Expr *)node, &path))
        add_use(uses, &path, true);
    else if (asks_only_for_kind((Expr *)node, &path))
        add_use(uses, &path, false);
    else if ((test = field_test_of((Expr *)node, &path)))
        add_uses_of_test(uses, test);
    else
        expression_tree_walker(node, collect_uses, uses);
    return false;
}

List *field_uses_in(Node *expressions) {
    List *uses = NIL;
    collect_uses(expressions, &uses);
    return uses;
}
