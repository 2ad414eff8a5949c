#include "pg/scan/scan_pass.h"

#include "executor/executor.h"
#include "utils/memutils.h"

#include "pg/expr/host_expr.h"
#include "pg/host/settings.h"

void scan_pass_want_statistics(ScanPass *pass, const BatchExpr *expr) {
    Table *table = pass->table;
    if (!settings.enable_pruning)
        return;
    bool *is_used = scratch_alloc_zeroed(&pass->base.memory, (size_t)table->layout.column_count);
    expr_mark_columns(expr, is_used);
    for (int i = 0; i < table->layout.column_count; i++) {
        table->columns_with_statistics += is_used[i] && !table->columns[i].wants_statistics;
        table->columns[i].wants_statistics |= is_used[i];
    }
}

static bool is_never_true(const BatchExpr *qual) {
    return qual->kind == EXPR_CONSTANT && (qual->constant.flag || !qual->constant.value.integer);
}

static Filter filter_for(ScanPass *pass, Quals quals, int index, KnownParameters known,
                         bool may_settle) {
    bool is_reached = index < quals.reached, may_prune = list_nth_int(quals.prunable, index);
    BatchExpr *qual = expr_as_condition(
        pass_translate(&pass->base, list_nth(quals.clauses, index), known,
                       is_reached ? REACH_CERTAIN : REACH_IF_ROW_PASSES, &pass->obstacles[index]));
    if (pass->first_unfolded == ABSENT && known == ALL_PARAMETERS && !is_reached && may_settle &&
        qual->has_unknown &&
        has_part_that_needs_reach(qual->origin, pass->table->layout.evaluation))
        pass->first_unfolded = index;
    if (may_prune)
        scan_pass_want_statistics(pass, qual);
    else
        pass->obstacles[index] = "it is not leakproof, and row security comes first";
    return (Filter){host_expr_over(&pass->base, qual), may_prune, may_settle};
}

/*
 * Makes a filter of each repeatable qual. Any other is left to PostgreSQL's recheck. The filters
 * after such a qual may not be settled, since that might raise an error for a row that it rejects.
 */
static FilterList filters_for(ScanPass *pass, Quals quals, KnownParameters known) {
    Filter *filters = SCRATCH_ARRAY(&pass->base.memory, Filter, list_length(quals.clauses));
    int count = 0;
    bool may_settle = true;
    for (int i = 0; i < list_length(quals.clauses); i++) {
        pass->filter_of_qual[i] = ABSENT;
        /* PostgreSQL never gets past a qual that is always false, so it raises no error there. */
        if (count > 0 && is_never_true(filter_qual(&filters[count - 1])))
            continue;
        if (is_repeatable(list_nth(quals.clauses, i))) {
            pass->filter_of_qual[i] = count;
            filters[count++] = filter_for(pass, quals, i, known, may_settle);
        } else {
            pass->obstacles[i] =
                "it is volatile, or has a subquery, a system column or a whole row";
            may_settle = false;
        }
    }
    return filters_create(filters, count, &pass->base.memory);
}

ScanPass *scan_pass_create(Table *table, BatchInput *input, Quals quals, KnownParameters known,
                           MemoryContext parent) {
    MemoryContext context =
        AllocSetContextCreate(parent, "parquet_fdw pass", ALLOCSET_DEFAULT_SIZES);
    size_t count = (size_t)list_length(quals.clauses);
    ScanPass *pass = MemoryContextAlloc(context, sizeof *pass);
    *pass = (ScanPass){pass_in(context, input), table,
                       .filter_of_qual = MemoryContextAlloc(context, count * sizeof(int)),
                       .obstacles = MemoryContextAllocZero(context, count * sizeof(char *)),
                       .first_unfolded = ABSENT};
    ResetExprContext(table->layout.evaluation);
    pass->query = (ScanQuery){filters_for(pass, quals, known), settings.enable_pruning,
                              settings.enable_vector_filter};
    return pass;
}

void scan_pass_add_key_filter(ScanPass *pass, Expr *key, const KeyFilter *keys) {
    Scratch *memory = &pass->base.memory;
    BatchExpr *value = pass_translate(&pass->base, key, ALL_PARAMETERS, REACH_UNCERTAIN, NULL);
    if (value->has_unknown || value->sole_column == NO_COLUMN || value->type.id == TYPE_OPAQUE)
        return;
    BatchExpr *test = expr_create(EXPR_KEY_FILTER, type_of(TYPE_BOOL), &value, 1, memory);
    test->key_filter = keys;
    scan_pass_want_statistics(pass, test);

    const FilterList *old = &pass->query.filters;
    Filter *filters = SCRATCH_ARRAY(memory, Filter, old->count + 1);
    memcpy(filters, old->filters, old->count * sizeof *filters);
    filters[old->count] = (Filter){expr_create(EXPR_SETTLED, test->type, &test, 1, memory),
                                   .may_prune = true, .is_run_time = true};
    pass->query.filters = filters_create(filters, old->count + 1, memory);
}
