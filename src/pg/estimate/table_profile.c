#include "pg/estimate/table_profile.h"

#include <math.h>

#include "access/transam.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "base/hash.h"
#include "pg/estimate/attempt.h"
#include "pg/estimate/profile_cache.h"
#include "pg/host/settings.h"
#include "pg/store/store_handover.h"

/* A query with more partitions than this samples none of them, which bounds its planning time. */
#define MOST_SAMPLED_PARTITIONS 16
/* ANALYZE's figures are out of date once the number of rows has changed by this share. */
#define LARGEST_CHANGE_SINCE_ANALYZE 0.1

static const ColumnProfile BLANK_PROFILE = {.footers.null_share = -1};

typedef struct Profiler {
    const TableProfile *table;
    AttrNumber attribute;
    Oid type, collation;
    MemoryContext context;
    ColumnProfile *profile;
} Profiler;

/* The policies that apply to a partition are those of the parent through which it is read. */
static bool is_under_row_security(const PlannerInfo *root, Index index) {
    while (!planner_rt_fetch(index, root)->securityQuals) {
        if (!root->append_rel_array || !root->append_rel_array[index])
            return false;
        index = root->append_rel_array[index]->parent_relid;
    }
    return true;
}

void table_profile_start(TableProfile *table) {
    const SurveyedFiles *files = table->files;
    const RelOptInfo *rel = table->rel;
    table->rows = files->rows * files->scale;
    table->sees_all_rows = !is_under_row_security(table->root, rel->relid);
    table->may_sample = table->sees_all_rows && !files->has_remote && !files->has_encrypted &&
                        (rel->reloptkind == RELOPT_BASEREL ||
                         list_length(table->root->append_rel_list) <= MOST_SAMPLED_PARTITIONS);
    table->is_analyzed = rel->tuples > 0 && fabs(table->rows - rel->tuples) <=
                                                LARGEST_CHANGE_SINCE_ANALYZE * rel->tuples;
    table->columns = palloc0((rel->max_attr + 1) * sizeof(ColumnProfile *));
    table->values_in_use = palloc0((rel->max_attr + 1) * sizeof(double));
}

static Table *table_of_column(const Profiler *profiler, Store *store) {
    Table *table = table_of_relation(profiler->table->relation, store,
                                     list_make1_int(profiler->attribute), NULL);
    table_apply_numeric_fits(table, profiler->table->numeric_fits);
    return table;
}

static void read_footers(void *argument) {
    Profiler *profiler = argument;
    const TableProfile *table = profiler->table;
    Store *store = store_take_over(*table->ticket, table->relation, table->rel->userid);
    profiler->profile->footers =
        footer_summary_of(table->files, table_of_column(profiler, store), profiler->context);
    *table->ticket = store_hand_over(store, table->relation, table->rel->userid);
}

static void read_sample(void *argument) {
    Profiler *profiler = argument;
    const TableProfile *table = profiler->table;
    Store *store = store_for_table(table->relation, table->rel->userid);
    profiler->profile->sample =
        column_sample_of(table->files, table_of_column(profiler, store), profiler->context);
}

static void complete_profile(void *argument) {
    Profiler *profiler = argument;
    column_profile_complete(profiler->profile, getBaseType(profiler->type), profiler->collation,
                            profiler->table->rows, profiler->context);
}

/* A value of any other type could run a user's code, as a cast or a check, for a row never read. */
static bool type_may_be_sampled(Oid type) {
    return type < FirstGenbkiObjectId || type_is_enum(type);
}

static Profiler make_profile(const TableProfile *table, AttrNumber attribute) {
    Profiler profiler = {table, attribute,
                         .context = AllocSetContextCreate(
                             table->files->context, "parquet_fdw profile", ALLOCSET_SMALL_SIZES)};
    int32 typmod;
    get_atttypetypmodcoll(table->relation, attribute, &profiler.type, &typmod, &profiler.collation);
    profiler.profile = MemoryContextAlloc(profiler.context, sizeof(ColumnProfile));
    *profiler.profile = BLANK_PROFILE;
    attempt(read_footers, &profiler);
    if (table->may_sample && type_may_be_sampled(profiler.type))
        attempt(read_sample, &profiler);
    if (!attempt(complete_profile, &profiler))
        *profiler.profile = (ColumnProfile){profiler.profile->footers};
    return profiler;
}

static const ColumnProfile *find_or_make_profile(const TableProfile *table, AttrNumber attribute) {
    const SurveyedFiles *files = table->files;
    /* Opening a remote file again is free only while its footer is cached. */
    if (files->rows == 0 || (files->has_remote && files->has_uncached) ||
        !subtransactions_are_possible())
        return &BLANK_PROFILE;
    if (files->has_uncached)
        return make_profile(table, attribute).profile;

    const uint64 conditions[] = {(uint64)Min(table->rows, 0x1p62), table->may_sample,
                                 settings.enable_pruning};
    ProfileKey key = {table->relation, attribute, files->signature};
    for (int i = 0; i < COUNT_OF(conditions); i++)
        key.signature = hash_word(key.signature, conditions[i]);
    const ColumnProfile *cached = profile_cache_find(key, files->context);
    if (cached)
        return cached;
    Profiler made = make_profile(table, attribute);
    if (!made.profile->footers.saw_encryption)
        profile_cache_add(key, made.profile, made.context, files->context);
    return made.profile;
}

const ColumnProfile *table_profile_column(TableProfile *table, AttrNumber attribute) {
    if (!list_member_int(table->attributes, attribute))
        return &BLANK_PROFILE;
    if (!table->columns[attribute])
        table->columns[attribute] = find_or_make_profile(table, attribute);
    return table->columns[attribute];
}
