#include "pg/inspect/table_family.h"

#include "catalog/objectaddress.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "pg/catalog/privileges.h"
#include "pg/table/table.h"

static void require_select(Oid relation) {
    if (pg_class_aclcheck(relation, GetUserId(), ACL_SELECT) != ACLCHECK_OK)
        aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(relation)),
                       get_rel_name(relation));
}

List *parquet_tables_under(Oid relation) {
    List *ours = NIL;
    ListCell *cell;
    require_select(relation);
    LockRelationOid(relation, AccessShareLock);
    if (!get_rel_name(relation))
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
                errmsg("relation with OID %u does not exist", relation));
    if (check_enable_rls(relation, InvalidOid, true) == RLS_ENABLED)
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("permission denied to inspect the files of \"%s\"", get_rel_name(relation)),
                errdetail("Row security hides some of their rows."));
    foreach (cell, find_all_inheritors(relation, AccessShareLock, NULL))
        if (is_parquet_table(lfirst_oid(cell)))
            ours = lappend_oid(ours, lfirst_oid(cell));
    /* A grant on a parent does not cover the columns that only a child has. */
    foreach (cell, ours)
        if (list_length(attributes_of(lfirst_oid(cell))) > list_length(attributes_of(relation)))
            require_select(lfirst_oid(cell));
    if (!ours && get_rel_relkind(relation) != RELKIND_PARTITIONED_TABLE)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is neither a parquet_fdw table nor the parent of one",
                       get_rel_name(relation)));
    return ours;
}
