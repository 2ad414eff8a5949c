#include "pg/plan/partition_prefetch.h"

#include "foreign/fdwapi.h"
#include "foreign/foreign.h"
#include "optimizer/plancat.h"
#include "parser/parsetree.h"

#include "pg/store/store_handover.h"
#include "pg/table/file_list.h"

typedef struct Partition {
    RelOptInfo *rel;
    Oid relation;
    TableOptions options;
    Store *store;
} Partition;

/* Returns false unless the relation is a partition that names remote files. */
static bool describe(PlannerInfo *root, RelOptInfo *rel, Partition *partition) {
    RangeTblEntry *entry = planner_rt_fetch(rel->relid, root);
    if (rel->reloptkind != RELOPT_OTHER_MEMBER_REL || entry->inh)
        return false;
    *partition =
        (Partition){rel, entry->relid, table_options_from(GetForeignTable(entry->relid)->options)};
    return file_list_may_be_remote(&partition->options);
}

static bool is_yet_to_survey(PlannerInfo *root, RelOptInfo *other, const RelOptInfo *rel) {
    return other && other->fdwroutine && !other->fdw_private &&
           other->fdwroutine->GetForeignRelSize == rel->fdwroutine->GetForeignRelSize &&
           bms_equal(other->top_parent_relids, rel->top_parent_relids) && !IS_DUMMY_REL(other) &&
           !relation_excluded_by_constraints(root, other, planner_rt_fetch(other->relid, root));
}

void partitions_prefetch(PlannerInfo *root, RelOptInfo *rel) {
    Partition partitions[ANNOUNCED_AHEAD];
    int count = describe(root, rel, partitions);
    for (int i = (int)rel->relid + 1;
         count > 0 && count < ANNOUNCED_AHEAD && i < root->simple_rel_array_size; i++)
        count += is_yet_to_survey(root, root->simple_rel_array[i], rel) &&
                 describe(root, root->simple_rel_array[i], &partitions[count]);
    if (count < 2)
        return;

    for (Partition *each = partitions; each < partitions + count; each++)
        each->store = store_for_table(each->relation, each->rel->userid);
    for (ListingStep step = 0; step < LISTING_STEPS; step++)
        for (Partition *each = partitions; each < partitions + count; each++)
            file_list_announce(each->store, &each->options, step);
    for (Partition *each = partitions; each < partitions + count; each++) {
        if (!each->rel->fdw_private)
            each->rel->fdw_private = palloc0(sizeof(TablePlanning));
        ((TablePlanning *)each->rel->fdw_private)->early_ticket =
            store_hand_over_busy(each->store, each->relation, each->rel->userid);
    }
}
