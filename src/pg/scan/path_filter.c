#include "pg/scan/path_filter.h"

#include "executor/executor.h"

#include "pg/expr/host_expr.h"
#include "pg/host/host.h"
#include "pg/table/path_columns.h"
#include "pg/values/datum.h"

/*
 * Puts the column values that the path gives into the table's row, and into `ranges`. Marks the
 * other columns as open, which means that they may have any value.
 */
static void take_path_values(Table *table, const ListedPath *listed, ValueRange *ranges,
                             bool *is_unknown, Scratch *memory) {
    PathValues values = path_values_for(&table->options, listed, memory);
    for (int i = 0; i < table->layout.column_count; i++) {
        const TableColumn *column = &table->columns[i];
        NullableDatum value;
        is_unknown[i] = i >= table->attribute_count || !column->wants_statistics ||
                        !path_column_value(column, listed, &values, &value, &(ErrorData *){NULL});
        if (is_unknown[i]) {
            ranges[i] = range_of_anything(table->layout.types[i]);
            continue;
        }
        ranges[i] = range_of_cell(cell_of_datum(value.value, value.isnull, column->base.id,
                                                table->layout.types[i], memory),
                                  table->layout.types[i]);
        table->layout.row->tts_values[column->attribute - 1] = value.value;
        table->layout.row->tts_isnull[column->attribute - 1] = value.isnull;
    }
}

static bool uses_open_column(const BatchExpr *expr, const bool *is_unknown) {
    for (int i = 0; i < expr->arg_count; i++)
        if (uses_open_column(expr->args[i], is_unknown))
            return true;
    return expr->kind == EXPR_COLUMN && is_unknown[expr->column];
}

/*
 * Returns false if PostgreSQL finds that the path's values fail the filter. Ranges cannot see
 * through most functions, so this decides a qual that uses no open column. In a real scan an
 * earlier qual might have kept these values from it. So it must be a pure computation, and an error
 * only keeps the path, for the scan to raise the error or avoid it.
 */
static bool exactly_may_match(Table *table, const Filter *filter, const bool *is_unknown) {
    const BatchExpr *qual = filter_qual(filter);
    NullableDatum truth;
    if (filter->is_run_time || uses_open_column(qual, is_unknown) ||
        !is_pure_computation(qual->origin))
        return true;
    return !try_evaluate(host_expr_state(filter->settled), table->layout.evaluation, &truth) ||
           (!truth.isnull && DatumGetBool(truth.value));
}

static bool may_have_values(const Table *table, const ListedPath *listed) {
    for (int i = 0; i < table->layout.column_count; i++)
        if (table->columns[i].source == SOURCE_FILENAME)
            return true;
    return table->options.path_pattern || strchr(listed->path + listed->below_table, '=');
}

bool path_may_match(const ScanPass *pass, const ListedPath *listed) {
    Table *table = pass->table;
    const FilterList *filters = &pass->query.filters;
    if (filters->count == 0 || !may_have_values(table, listed))
        return true;

    ResetExprContext(table->layout.evaluation);
    MemoryContext caller = MemoryContextSwitchTo(table->layout.evaluation->ecxt_per_tuple_memory);
    Scratch memory = scratch_in(arena_of(CurrentMemoryContext));
    ValueRange *ranges = SCRATCH_ARRAY(&memory, ValueRange, table->layout.column_count);
    bool *is_unknown = SCRATCH_ARRAY(&memory, bool, table->layout.column_count), may_match = true;
    take_path_values(table, listed, ranges, is_unknown, &memory);

    for (const Filter *filter = filters->filters;
         may_match && filter < filters->filters + filters->count; filter++) {
        if (!filter->may_prune)
            continue;
        ValueRange truth =
            expr_range(filter_qual(filter), &(RangeContext){ranges, &table->layout.zone, &memory});
        may_match = range_may_be_true(truth) && ((truth.has_min && truth.min.integer) ||
                                                 exactly_may_match(table, filter, is_unknown));
    }
    MemoryContextSwitchTo(caller);
    return may_match;
}

static bool directory_may_match(void *pass, const ListedPath *directory) {
    return path_may_match(pass, directory);
}

FileList list_matching_files(ScanPass *pass, const PathList *literal_paths, int directory_limit) {
    Scratch memory = scratch_in(arena_of(pass->table->context));
    Listing listing = listing_in(pass->table->store, &memory);
    listing.may_match = pass->query.prunes ? directory_may_match : NULL;
    listing.context = pass;
    listing.directory_limit = directory_limit;
    return file_list_from(&listing, &pass->table->options, literal_paths);
}
