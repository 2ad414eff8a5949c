#include "pg/inspect/promises.h"

#include "access/table.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "rewrite/rewriteHandler.h"
#include "utils/partcache.h"
#include "utils/rel.h"

Promise *promise_named(const char *name) {
    Promise *promise = palloc(sizeof *promise);
    *promise = (Promise){name};
    return promise;
}

static List *with_promise(List *promises, const char *name, void *condition, Relation relation,
                          EState *estate) {
    Promise *promise = promise_named(name);
    promise->check =
        ExecPrepareCheck(list_make1(with_virtual_columns_expanded(condition, relation)), estate);
    return lappend(promises, promise);
}

static NullTest *not_null_test(const FormData_pg_attribute *attribute) {
    NullTest *test = makeNode(NullTest);
    test->arg = (Expr *)makeVar(1, attribute->attnum, attribute->atttypid, attribute->atttypmod,
                                attribute->attcollation, 0);
    test->nulltesttype = IS_NOT_NULL;
    return test;
}

List *promises_of(Oid table, EState *estate) {
    Relation relation = table_open(table, AccessShareLock);
    TupleDesc descriptor = RelationGetDescr(relation);
    List *promises = NIL;
    for (int i = 0; i < descriptor->natts; i++) {
        const FormData_pg_attribute *attribute = TupleDescAttr(descriptor, i);
        if (attribute->attnotnull && !attribute->attisdropped)
            promises = with_promise(
                promises,
                psprintf("the NOT NULL constraint of column \"%s\"", NameStr(attribute->attname)),
                not_null_test(attribute), relation, estate);
    }
    for (int i = 0; descriptor->constr && i < descriptor->constr->num_check; i++) {
        const ConstrCheck *check = &descriptor->constr->check[i];
        if (check->ccvalid)
            promises =
                with_promise(promises, psprintf("the CHECK constraint \"%s\"", check->ccname),
                             stringToNode(check->ccbin), relation, estate);
    }
    if (relation->rd_rel->relispartition)
        promises = with_promise(
            promises, psprintf("the bounds of partition \"%s\"", RelationGetRelationName(relation)),
            make_ands_explicit(RelationGetPartitionQual(relation)), relation, estate);
    table_close(relation, NoLock);
    return promises;
}
