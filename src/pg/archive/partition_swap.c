#include "pg/archive/partition_swap.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/indexing.h"
#include "catalog/objectaddress.h"
#include "catalog/partition.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "commands/defrem.h"
#include "foreign/foreign.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "pg/catalog/ddl.h"
#include "pg/catalog/privileges.h"

void partition_refuse(const Partition *partition, const char *action, const char *detail,
                      const char *hint) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("cannot %s \"%s\"", action, partition->name), errdetail("%s", detail),
            hint ? errhint("%s", hint) : 0);
}

static void require_owner(Oid relation) {
    if (!owns_relation(relation, GetUserId()))
        aclcheck_error(ACLCHECK_NOT_OWNER, OBJECT_TABLE, get_rel_name(relation));
}

static Oid parent_of(Oid relation) {
    if (!get_rel_name(relation))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
                errmsg("relation with OID %u does not exist", relation));
    char kind = get_rel_relkind(relation);
    if (!get_rel_relispartition(relation) ||
        (kind != RELKIND_RELATION && kind != RELKIND_FOREIGN_TABLE))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is not a partition that holds rows", get_rel_name(relation)),
                kind == RELKIND_PARTITIONED_TABLE ? errhint("Name each of its partitions.") : 0);
    return get_partition_parent(relation, false);
}

/*
 * The bound is printed so that it reads back as the same values, whatever the session's settings.
 */
static const char *bound_of(Oid relation) {
    int level = NewGUCNestLevel();
    static const char *const styles[][2] = {
        {"datestyle", "ISO"}, {"intervalstyle", "iso_8601"}, {"extra_float_digits", "1"}};
    for (size_t i = 0; i < sizeof styles / sizeof *styles; i++)
        set_config_option(styles[i][0], styles[i][1], PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                          true, 0, false);
    HeapTuple row = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relation));
    Datum bound = SysCacheGetAttr(RELOID, row, Anum_pg_class_relpartbound, &(bool){false});
    const char *printed =
        TextDatumGetCString(DirectFunctionCall2(pg_get_expr, bound, ObjectIdGetDatum(relation)));
    AtEOXact_GUC(true, level);
    return printed;
}

static List *columns_of(Oid relation) {
    Relation opened = table_open(relation, NoLock);
    List *names = NIL;
    for (int i = 0; i < RelationGetNumberOfAttributes(opened); i++) {
        Form_pg_attribute column = TupleDescAttr(RelationGetDescr(opened), i);
        if (!column->attisdropped && !is_virtual_column(column))
            names = lappend(names, pstrdup(NameStr(column->attname)));
    }
    table_close(opened, NoLock);
    return names;
}

char *partition_query(const Partition *partition) {
    return psprintf("SELECT %s FROM ONLY %s", quoted_names(partition->columns), partition->quoted);
}

void partition_report_change(const Partition *partition, const char *action) {
    ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
            errmsg("the rows of \"%s\" changed while they were being copied", partition->name),
            errhint("Nothing is lost. Call parquet_%s() again.", action));
}

/* Such an object would go on using the old table, or keep it from being dropped. */
static void refuse_dependents(const Partition *partition, const char *action, Oid class,
                              Oid object) {
    ScanKeyData keys[2];
    ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ, class);
    ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ, object);
    Relation catalog = table_open(DependRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, DependReferenceIndexId, true, NULL, 2, keys);
    List *users = NIL, *own_parts = NIL;
    for (HeapTuple row; (row = systable_getnext(scan));) {
        const FormData_pg_depend *link = (Form_pg_depend)GETSTRUCT(row);
        List *user = list_make2_oid(link->classid, link->objid);
        if (link->deptype == DEPENDENCY_NORMAL)
            users = lappend(users, user);
        else
            own_parts = lappend(own_parts, user);
    }
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    ListCell *cell;
    foreach (cell, list_difference(users, own_parts)) {
        ObjectAddress user = {linitial_oid(lfirst(cell)), lsecond_oid(lfirst(cell))};
        /* A generated column depends on the others of its table. */
        if (user.classId != RelationRelationId || user.objectId != partition->id)
            partition_refuse(partition, action,
                             psprintf("It is used by %s.", getObjectDescription(&user, false)),
                             "Drop that first, or have it use the partitioned table.");
    }
}

Partition partition_open(Oid relation, const char *action) {
    PreventCommandIfReadOnly(psprintf("parquet_%s()", action));
    Oid parent = parent_of(relation);
    require_owner(relation);
    require_owner(parent);
    LockRelationOid(parent, ShareUpdateExclusiveLock);
    LockRelationOid(relation, ShareUpdateExclusiveLock);
    if (parent_of(relation) != parent)
        ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
                errmsg("\"%s\" was moved to another table meanwhile", get_rel_name(relation)));

    Relation opened = table_open(relation, NoLock);
    Partition partition = {relation,
                           parent,
                           RelationGetNamespace(opened),
                           opened->rd_rel->relowner,
                           opened->rd_rel->relkind,
                           get_rel_name(relation),
                           quoted_relation_name(relation),
                           quoted_relation_name(parent),
                           columns_of(parent),
                           bound_of(relation)};
    if (IsolationUsesXactSnapshot())
        partition_refuse(&partition, action, "This transaction would not see the latest rows.",
                         "Use the isolation level READ COMMITTED.");
    if (opened->rd_rel->relrowsecurity)
        partition_refuse(&partition, action,
                         "It has row security, which a foreign table cannot have.",
                         "The policies of the partitioned table are no obstacle.");
    if (partition.kind == RELKIND_RELATION && opened->rd_tableam != GetHeapamTableAmRoutine())
        partition_refuse(&partition, action, "Its access method is not heap.", NULL);
    if (opened->rd_rel->relpersistence == RELPERSISTENCE_TEMP)
        partition_refuse(&partition, action, "It is temporary, which a foreign table cannot be.",
                         NULL);
    if (partition.kind == RELKIND_FOREIGN_TABLE && !is_parquet_table(relation))
        partition_refuse(&partition, action, "It belongs to another foreign data wrapper.", NULL);
    table_close(opened, NoLock);
    return partition;
}

void partition_require_no_users(const Partition *partition, const char *action) {
    refuse_dependents(partition, action, RelationRelationId, partition->id);
    refuse_dependents(partition, action, TypeRelationId, get_rel_type_id(partition->id));
}

void partition_lock(const Partition *partition) {
    LockRelationOid(partition->parent, AccessExclusiveLock);
    LockRelationOid(partition->id, AccessExclusiveLock);
}

/* One list of grants: a table's in pg_class, or a column's in pg_attribute. */
typedef struct Grants {
    Oid catalog;
    int cache, column;
    HeapTuple row;
} Grants;

static NullableDatum list_of(Grants grants) {
    NullableDatum list;
    list.value = SysCacheGetAttr(grants.cache, grants.row, (AttrNumber)grants.column, &list.isnull);
    return list;
}

static int roles_in(NullableDatum list, Oid **roles) {
    *roles = NULL;
    return list.isnull ? 0 : aclmembers(DatumGetAclP(list.value), roles);
}

/* GRANT statements could not keep who granted what, nor undo default privileges exactly. */
static void copy_grants(Grants from, Grants to, Oid relation, AttrNumber attribute, Oid owner) {
    NullableDatum list = list_of(from);
    Oid *old_roles, *new_roles;
    int old_count = roles_in(list_of(to), &old_roles), new_count = roles_in(list, &new_roles);
    Relation catalog = table_open(to.catalog, RowExclusiveLock);
    HeapTuple row = heap_modify_tuple_by_cols(to.row, RelationGetDescr(catalog), 1, &to.column,
                                              &list.value, &list.isnull);
    CatalogTupleUpdate(catalog, &row->t_self, row);
    table_close(catalog, RowExclusiveLock);
    updateAclDependencies(RelationRelationId, relation, attribute, owner, old_count, old_roles,
                          new_count, new_roles);
}

static Grants grants_of_table(Oid relation) {
    return (Grants){RelationRelationId, RELOID, Anum_pg_class_relacl,
                    SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relation))};
}

static Grants grants_of_column(Oid relation, const char *name) {
    return (Grants){AttributeRelationId, ATTNAME, Anum_pg_attribute_attacl,
                    SearchSysCacheCopyAttName(relation, name)};
}

void partition_bequeath(const Partition *partition, Oid successor) {
    run_statement(psprintf("ALTER TABLE %s OWNER TO %s", quoted_relation_name(successor),
                           quote_identifier(GetUserNameFromId(partition->owner, false))));
    copy_grants(grants_of_table(partition->id), grants_of_table(successor), successor, 0,
                partition->owner);
    CreateComments(successor, RelationRelationId, 0,
                   GetComment(partition->id, RelationRelationId, 0));
    const char *name;
    for (AttrNumber i = 1; (name = get_attname(partition->id, i, true)); i++) {
        AttrNumber heir = get_attnum(successor, name);
        if (heir == InvalidAttrNumber)
            continue;
        copy_grants(grants_of_column(partition->id, name), grants_of_column(successor, name),
                    successor, heir, partition->owner);
        CreateComments(successor, RelationRelationId, heir,
                       GetComment(partition->id, RelationRelationId, i));
    }
    CommandCounterIncrement();
}

const char *partition_spare_name(const Partition *partition, const char *suffix) {
    return ChooseRelationName(partition->name, NULL, suffix, partition->schema, false);
}

const char *partition_quote_sibling(const Partition *partition, const char *name) {
    return quote_qualified_identifier(get_namespace_name(partition->schema), name);
}
