#include "pg/table/parallel_safety.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_cast.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/planmain.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "pg/keys/key_function.h"
#include "pg/table/table.h"

static bool is_unsafe_function(Oid function, void *unused) {
    return func_parallel(function) != PROPARALLEL_SAFE;
}

static bool is_unsafe_cast(const FormData_pg_cast *cast) {
    return is_unsafe_function(cast->castfunc, NULL);
}

static bool is_from_built_in_type(const FormData_pg_cast *cast) {
    return cast->castsource < FirstGenbkiObjectId;
}

/* Returns the target of each cast that has a user's function, and passes the test. */
static List *targets_of_user_casts(bool (*test)(const FormData_pg_cast *cast)) {
    List *targets = NIL;
    ScanKeyData is_not_built_in;
    ScanKeyInit(&is_not_built_in, Anum_pg_cast_oid, BTGreaterEqualStrategyNumber, F_OIDGE,
                ObjectIdGetDatum(FirstNormalObjectId));
    Relation casts = table_open(CastRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(casts, CastOidIndexId, true, NULL, 1, &is_not_built_in);
    for (HeapTuple tuple; (tuple = systable_getnext(scan));) {
        Form_pg_cast cast = (Form_pg_cast)GETSTRUCT(tuple);
        if (OidIsValid(cast->castfunc) && test(cast))
            targets = lappend_oid(targets, cast->casttarget);
    }
    systable_endscan(scan);
    table_close(casts, AccessShareLock);
    return targets;
}

static bool is_unsafe_check(Node *node, void *unused) {
    return node &&
           (IsA(node, CoerceToDomain) || check_functions_in_node(node, is_unsafe_function, NULL) ||
            expression_tree_walker(node, is_unsafe_check, NULL));
}

static bool has_unsafe_check(Oid domain) {
    /* The reference is released with the memory context, so it cannot be on the stack. */
    DomainConstraintRef *checks = palloc(sizeof *checks);
    ListCell *cell;
    InitDomainConstraintRef(domain, checks, CurrentMemoryContext, false);
    foreach (cell, checks->constraints)
        if (is_unsafe_check((Node *)((DomainConstraintState *)lfirst(cell))->check_expr, NULL))
            return true;
    return false;
}

static bool is_unsafe_type(Oid type, List *unsafe_targets);

static bool has_unsafe_attribute(Oid row_type, List *unsafe_targets) {
    TupleDesc row = lookup_rowtype_tupdesc_copy(row_type, -1);
    for (int i = 0; i < row->natts; i++)
        if (!TupleDescAttr(row, i)->attisdropped &&
            is_unsafe_type(TupleDescAttr(row, i)->atttypid, unsafe_targets))
            return true;
    return false;
}

static bool is_unsafe_type(Oid type, List *unsafe_targets) {
    check_stack_depth();
    if (list_member_oid(unsafe_targets, type))
        return true;
    if (type_is_array(type))
        return is_unsafe_type(get_element_type(type), unsafe_targets);
    if (type < FirstGenbkiObjectId)
        return false;

    Oid input, parameter;
    switch (get_typtype(type)) {
    case TYPTYPE_DOMAIN:
        return has_unsafe_check(type) || is_unsafe_type(getBaseType(type), unsafe_targets);
    case TYPTYPE_COMPOSITE:
        return has_unsafe_attribute(type, unsafe_targets);
    case TYPTYPE_RANGE:
        return is_unsafe_type(get_range_subtype(type), unsafe_targets);
    case TYPTYPE_MULTIRANGE:
        return is_unsafe_type(get_multirange_range(type), unsafe_targets);
    default:
        getTypeInputInfo(type, &input, &parameter);
        return is_unsafe_function(input, NULL);
    }
}

/* Catching an error of a user's code takes a subtransaction, which parallel mode forbids. */
static bool may_catch_user_errors(Oid relation, List *attributes) {
    if (table_options_from(GetForeignTable(relation)->options).on_error == ON_ERROR_FAIL)
        return false;
    List *targets = targets_of_user_casts(is_from_built_in_type);
    ListCell *cell;
    foreach (cell, attributes_to_read(relation, attributes)) {
        Oid type = get_atttype(relation, (AttrNumber)lfirst_int(cell));
        if (type >= FirstGenbkiObjectId || list_member_oid(targets, type) ||
            list_member_oid(targets, get_element_type(type)))
            return true;
    }
    return false;
}

bool columns_are_parallel_safe(Oid relation, List *attributes) {
    List *unsafe_targets = attributes ? targets_of_user_casts(is_unsafe_cast) : NIL;
    ListCell *cell;
    foreach (cell, attributes)
        if (is_unsafe_type(get_atttype(relation, (AttrNumber)lfirst_int(cell)), unsafe_targets))
            return false;
    return !may_catch_user_errors(relation, attributes);
}

bool keys_are_parallel_safe(PlannerInfo *root, Oid relation) {
    Oid function = key_function_of_server(GetForeignServerIdByRelId(relation));
    if (!OidIsValid(function))
        return true;
    record_plan_function_dependency(root, function);
    return !is_unsafe_function(function, NULL);
}

/*
 * The planner cannot be told of this hazard, because it decides whether a query is parallel safe
 * before it calls any wrapper. Clearing the flag this late works because the executor reads it only
 * after all nodes have begun, and any plan can run without workers. A cached plan keeps the change.
 * That is right until the function or the table is altered, which discards the plan.
 */
void avoid_parallel_mode(PlannedStmt *plan, Oid relation, List *attributes) {
    if (!plan->parallelModeNeeded)
        return;
    Oid function = key_function_of_server(GetForeignServerIdByRelId(relation));
    if ((OidIsValid(function) && func_parallel(function) == PROPARALLEL_UNSAFE) ||
        may_catch_user_errors(relation, attributes))
        plan->parallelModeNeeded = false;
}
