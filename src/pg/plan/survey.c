#include "pg/plan/survey.h"

#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/memutils.h"

#include "engine/pruning/estimate.h"
#include "engine/scan/file_pieces.h"
#include "pg/expr/translate.h"
#include "pg/host/host.h"
#include "pg/host/settings.h"
#include "pg/scan/path_filter.h"
#include "pg/scan/table_reader.h"
#include "pg/store/invalid_files.h"
#include "pg/store/store_handover.h"
#include "pg/table/table_fields.h"
#include "pg/top_n/scan_cutoff.h"

/* A survey lists at most this many directories, and samples at most this many footers. */
#define MOST_DIRECTORIES 128
#define MOST_FOOTERS 64

/* Counts of rows, for one filter. */
typedef struct FilterTally {
    double passing, estimated_by_statistics, pruned;
} FilterTally;

/* The working state of one survey. */
typedef struct Surveyor {
    Survey survey;
    TableReader *reader;
    List *quals;
    double *fallbacks; /* for each filter, PostgreSQL's own guess at its selectivity */
    double *shares;    /* for each filter, in the row group under consideration */
    FilterTally *tallies;
    KeySpread *spreads;
    int spread_count;
    int files_pruned, row_groups_pruned;
    StringInfoData pruned_indexes;
} Surveyor;

List *prunable_flags(RelOptInfo *rel, List *quals) {
    List *flags = NIL;
    ListCell *cell;
    foreach (cell, quals)
        flags = lappend_int(flags, restriction_is_securely_promotable(lfirst(cell), rel));
    return flags;
}

List *survey_keys_of(const TopNOperator *top, double limit) {
    List *keys = NIL;
    ListCell *expr, *sort_operator;
    forboth (expr, top->keys, sort_operator, top->sort_operators) {
        SurveyKey *key = palloc(sizeof *key);
        *key = (SurveyKey){lfirst(expr), lfirst_oid(sort_operator), null_placement_of(top), limit};
        keys = lappend(keys, key);
    }
    return keys;
}

static void add_column_sizes(Surveyor *surveyor, int row_group) {
    const FileBatch *batch = &surveyor->reader->scan->batch;
    Survey *survey = &surveyor->survey;
    for (int i = 0; i < batch->base.column_count; i++) {
        const ColumnBinding *binding = batch->columns[i].binding;
        bool is_filtered = surveyor->reader->table->columns[i].wants_statistics;
        StoredWidth *width =
            &survey->stored_widths[surveyor->reader->table->columns[i].attribute - 1];
        for (int leaf = 0; !binding->is_fallback && leaf < binding->leaf_count; leaf++) {
            const ColumnChunk *chunk =
                footer_chunk(batch->footer, row_group, binding->leaves[leaf]);
            width->bytes += (double)chunk->uncompressed_size;
            width->values += (double)chunk->value_count;
            width->is_encoded =
                width->is_encoded || chunk_has_dictionary(chunk) ||
                memchr(chunk->encodings, ENCODING_DELTA_BYTE_ARRAY, chunk->encoding_count);
            *(is_filtered ? &survey->filter_bytes : &survey->other_bytes) +=
                (double)chunk->uncompressed_size;
            *(is_filtered ? &survey->filter_values : &survey->other_values) +=
                (double)chunk->value_count;
            double dictionary_bytes = (double)chunk->data_page_offset - (double)chunk_start(chunk);
            if (!is_filtered)
                survey->dictionary_bytes +=
                    Max(Min(dictionary_bytes, (double)chunk->uncompressed_size), 0);
        }
    }
}

static void survey_kept_row_group(Surveyor *surveyor, int row_group) {
    Pruner *pruner = &surveyor->reader->scan->pruner;
    Survey *survey = &surveyor->survey;
    int64 rows = pruner->batch->footer->row_groups[row_group].row_count;
    double passing = (double)rows * estimate_passing_share(pruner, row_group, surveyor->fallbacks,
                                                           surveyor->shares);
    for (int i = 0; i < pruner->filters->count; i++) {
        bool is_known = surveyor->shares[i] >= 0;
        surveyor->tallies[i].passing +=
            (double)rows * (is_known ? surveyor->shares[i] : surveyor->fallbacks[i]);
        surveyor->tallies[i].estimated_by_statistics += is_known ? (double)rows : 0;
    }
    survey->kept_row_groups++;
    survey->kept_rows += (double)rows;
    survey->kept_pieces += (double)pieces_in_row_group(rows);
    survey->passing_rows += passing;
    add_column_sizes(surveyor, row_group);
    for (int i = 0; i < pruner->filters->count; i++)
        survey->has_bloom_filters |=
            pruner_has_bloom_for(pruner, filter_qual(&pruner->filters->filters[i]), row_group);
    for (int i = 0; i < surveyor->spread_count; i++)
        key_spread_add_row_group(&surveyor->spreads[i], pruner, row_group, passing);
}

static void note_pruned_run(StringInfo indexes, int first, int last) {
    appendStringInfo(indexes, indexes->len ? ", %d" : "%d", first);
    if (last > first)
        appendStringInfo(indexes, "-%d", last);
}

/* Returns the first filter that rules out the row group under consideration, or ABSENT. */
static int pruning_filter(Pruner *pruner) {
    for (int i = 0; settings.enable_pruning && i < pruner->filters->count; i++) {
        const Filter *filter = &pruner->filters->filters[i];
        if (filter->may_prune && !range_may_be_true(pruner_range(pruner, filter_qual(filter))))
            return i;
    }
    return ABSENT;
}

static void survey_open_file(Surveyor *surveyor) {
    Pruner *pruner = &surveyor->reader->scan->pruner;
    const Footer *footer = pruner->batch->footer;
    int pruned = 0, run = 0;
    for (int row_group = 0; row_group < footer->row_group_count; row_group++) {
        CHECK_FOR_INTERRUPTS();
        pruner_consider_row_group(pruner, row_group);
        int filter = pruning_filter(pruner);
        if (filter != ABSENT) {
            surveyor->tallies[filter].pruned += (double)footer->row_groups[row_group].row_count;
            pruned++;
            run++;
            continue;
        }
        if (run > 0)
            note_pruned_run(&surveyor->pruned_indexes, row_group - run, row_group - 1);
        run = 0;
        if (footer->row_groups[row_group].row_count > 0)
            survey_kept_row_group(surveyor, row_group);
    }
    if (run > 0)
        note_pruned_run(&surveyor->pruned_indexes, footer->row_group_count - run,
                        footer->row_group_count - 1);
    surveyor->survey.row_groups += footer->row_group_count;
    surveyor->survey.rows += (double)footer->row_count;
    surveyor->row_groups_pruned += pruned;
    surveyor->files_pruned += pruned > 0 && pruned == footer->row_group_count;
}

/*
 * Returns why the statistics of the expression's columns cannot prune, or NULL. It judges by the
 * first row group of the open file.
 */
static const char *obstacle_in_file(TableReader *reader, const BatchExpr *expr,
                                    const BatchExpr *parent) {
    for (int i = 0; i < expr->arg_count; i++) {
        const char *obstacle = obstacle_in_file(reader, expr->args[i], expr);
        if (obstacle)
            return obstacle;
    }
    if (expr->kind != EXPR_COLUMN)
        return NULL;
    const FileBatch *batch = &reader->scan->batch;
    const ColumnBinding *binding = batch->columns[expr->column].binding;
    if (binding->kind == BOUND_TO_NESTED || binding->kind == BOUND_TO_HOST)
        return "the column is nested";
    if (binding->kind == BOUND_TO_VARIANT)
        return "the field of the VARIANT is not shredded";
    if (binding->kind != BOUND_TO_LEAF)
        return NULL;
    if (!reader->table->options.use_statistics)
        return "use_statistics is off";

    Statistics statistics = chunk_statistics(file_batch_chunk(batch, 0, binding->node));
    if (parent && parent->kind == EXPR_IS_NULL)
        return statistics.null_count == ABSENT && binding->node->max_definition > 0
                   ? "there is no trusted NULL count"
                   : NULL;
    if (!binding->has_cast_kernel &&
        !(binding->instead_of_cast.kernel && expr->type.id == TYPE_TEXT))
        return "the cast to the declared type does not keep the order";
    if (statistics.unusable_reason)
        return statistics.null_count == statistics.value_count ? NULL : statistics.unusable_reason;
    if (binding->conversion.type.id == TYPE_TEXT && binding->conversion.text.replace_invalid)
        return "invalid_text 'replace' changes the order";
    bool nan_passes = parent && parent->kind == EXPR_COMPARE && parent->args[0] == expr &&
                      (parent->comparison & COMPARE_GREATER);
    return nan_passes && leaf_is_float(binding->node) && statistics.nan_count == ABSENT
               ? "there may be NaN, which is greater than any bound"
               : NULL;
}

static void find_obstacles_in_file(Surveyor *surveyor) {
    TableReader *reader = surveyor->reader;
    if (!settings.enable_pruning || reader->scan->batch.footer->row_group_count == 0)
        return;
    for (int i = 0; i < list_length(surveyor->quals); i++)
        if (!reader->pass->obstacles[i] && reader->pass->filter_of_qual[i] != ABSENT)
            reader->pass->obstacles[i] = obstacle_in_file(
                reader,
                filter_qual(&reader->pass->query.filters.filters[reader->pass->filter_of_qual[i]]),
                NULL);
}

/* Returns the number of files that were dropped. */
static int keep_matching_files(TableReader *reader, FileList *files) {
    int listed = files->count;
    files->count = 0;
    for (int i = 0; i < listed; i++) {
        if (!settings.enable_pruning || path_may_match(reader->pass, &files->files[i]))
            files->files[files->count++] = files->files[i];
    }
    return listed - files->count;
}

static void scale_kept_row_groups(Survey *survey, double factor) {
    double *const figures[] = {&survey->kept_row_groups, &survey->kept_rows,
                               &survey->kept_pieces,     &survey->filter_bytes,
                               &survey->filter_values,   &survey->other_bytes,
                               &survey->other_values,    &survey->dictionary_bytes};
    for (int i = 0; i < COUNT_OF(figures); i++)
        *figures[i] *= factor;
}

static void scale_survey(Survey *survey, double factor) {
    survey->row_groups *= factor;
    survey->rows *= factor;
    survey->passing_rows *= factor;
    scale_kept_row_groups(survey, factor);
}

void survey_expect_look_up(Survey *survey, const SurveyKey *key) {
    if (!key->has_kernel || key->row_groups_per_value >= survey->kept_row_groups)
        return;
    scale_kept_row_groups(survey, key->row_groups_per_value / survey->kept_row_groups);
    survey->passing_rows = Min(survey->passing_rows,
                               key->rows_per_value > 0 ? key->rows_per_value : survey->kept_rows);
}

static void prepare_pass(Surveyor *surveyor, PlannerInfo *root, RelOptInfo *rel, List *keys) {
    TableReader *reader = surveyor->reader;
    List *quals = surveyor->quals;
    ListCell *cell;
    reader_begin_pass(reader, (Quals){get_actual_clauses(quals), prunable_flags(rel, quals)},
                      NO_PARAMETERS);
    surveyor->survey.has_full_kernels = true;
    surveyor->fallbacks = palloc(list_length(quals) * sizeof(double));
    surveyor->shares = palloc(list_length(quals) * sizeof(double));
    surveyor->tallies = palloc0(list_length(quals) * sizeof(FilterTally));
    for (int i = 0; i < list_length(quals); i++) {
        int filter = reader->pass->filter_of_qual[i];
        surveyor->survey.has_full_kernels &=
            filter != ABSENT &&
            (reader->pass->obstacles[i] == RUN_TIME_OBSTACLE ||
             !filter_qual(&reader->pass->query.filters.filters[filter])->has_unknown);
        if (filter != ABSENT)
            surveyor->fallbacks[filter] =
                clause_selectivity(root, list_nth(quals, i), (int)rel->relid, JOIN_INNER, NULL);
    }

    surveyor->spreads = palloc(list_length(keys) * sizeof(KeySpread));
    surveyor->spread_count = 0;
    foreach (cell, keys) {
        SurveyKey *key = lfirst(cell);
        const Cutoff *cutoff =
            scan_cutoff_add(reader->pass, key->expr, key->sort_operator, key->nulls, 1);
        key->has_kernel = cutoff != NULL;
        if (cutoff)
            surveyor->spreads[surveyor->spread_count++] = key_spread_for(key, cutoff);
    }
}

/*
 * Chooses a precision and scale for the numeric columns that declare none. Where files differ in
 * these, it is usually over time, so the first and the last file are the ones to look at.
 */
static void fit_numerics(Table *table, const FileList *files) {
    const ListedPath *ends[] = {files->files, files->files + files->count - 1};
    if (files->snapshot) {
        table_fit_numerics(table, &files->snapshot->schema.footer.schema, ends[0]->path);
        return;
    }
    store_announce_file(table->store, ends[1]);
    for (int i = 0; i < Min(files->count, COUNT_OF(ends)); i++) {
        Source *source = store_open(table->store, ends[i], arena_of(CurrentMemoryContext));
        ErrorData *defect;
        Footer *footer = footer_unless_invalid(table->store, source, (ColumnChoice){0},
                                               table->options.skip_invalid_files ? &defect : NULL);
        table_fit_numerics(table, &footer->schema, ends[i]->path);
    }
}

/* Call this before the survey is scaled. */
static QualShare share_of_qual(const Surveyor *surveyor, PlannerInfo *root, const RelOptInfo *rel,
                               int index) {
    const ScanPass *pass = surveyor->reader->pass;
    const Survey *survey = &surveyor->survey;
    int filter = pass->filter_of_qual[index];
    if (filter == ABSENT)
        return (QualShare){clause_selectivity(root, list_nth(surveyor->quals, index),
                                              (int)rel->relid, JOIN_INNER, NULL)};
    const FilterTally *tally = &surveyor->tallies[filter];
    const BatchExpr *qual = filter_qual(&pass->query.filters.filters[filter]);
    return (QualShare){tally->passing / Max(survey->kept_rows, 1),
                       tally->estimated_by_statistics > survey->kept_rows / 2,
                       qual->kind == EXPR_IN ||
                           (qual->kind == EXPR_COMPARE && qual->comparison == COMPARE_EQUAL &&
                            qual->args[1]->kind == EXPR_CONSTANT),
                       tally->pruned / Max(survey->rows, 1)};
}

static Survey survey_files(PlannerInfo *root, RelOptInfo *rel, Table *table, List *quals,
                           List *keys, MemoryContext result_context) {
    Surveyor surveyor = {.reader = reader_create(table, NULL), .quals = quals};
    Survey *survey = &surveyor.survey;
    survey->stored_widths = MemoryContextAllocZero(result_context, table->layout.descriptor->natts *
                                                                       sizeof(StoredWidth));
    survey->qual_shares =
        MemoryContextAlloc(result_context, list_length(quals) * sizeof(QualShare));
    initStringInfo(&surveyor.pruned_indexes);
    prepare_pass(&surveyor, root, rel, keys);

    PathList paths = table->options.files_func ? call_files_func(table->relation, &table->options)
                                               : (PathList){0};
    FileList files = list_matching_files(
        surveyor.reader->pass, table->options.files_func ? &paths : NULL, MOST_DIRECTORIES);
    int pruned_by_path = files.files_pruned + keep_matching_files(surveyor.reader, &files),
        sampled = Min(files.count, MOST_FOOTERS);
    if (sampled > 0 && table_numeric_fits(table) != NIL) {
        /* This changes the columns' types, so the quals must be translated again. */
        fit_numerics(table, &files);
        prepare_pass(&surveyor, root, rel, keys);
    }

    survey->is_remote = file_list_has_remote(&files);
    FileScan *scan = reader_start(surveyor.reader, files, NULL);
    FileSample sample = file_sample_of(&files, table->store, sampled);
    survey->surveyed = surveyed_files_in(result_context, sampled);
    for (int i = 0; i < sampled; i++) {
        int file = file_sample_visit(&sample, i);
        scan_open_file(scan, file);
        surveyed_files_add(&survey->surveyed, &files.files[file], &scan->batch);
        /* Until a file has a row group, there is nothing to judge by. */
        if (survey->row_groups == 0)
            find_obstacles_in_file(&surveyor);
        survey_open_file(&surveyor);
    }

    survey->planned =
        (PlannedPruning){.files = files.count + pruned_by_path,
                         .files_pruned = pruned_by_path + surveyor.files_pruned,
                         .files_sampled = sampled < files.count ? sampled : 0,
                         .directories_pruned = files.directories_pruned,
                         .listing_is_partial = files.unread_share > 0,
                         .row_groups = (int)Min(survey->row_groups, PG_INT32_MAX),
                         .row_groups_pruned = surveyor.row_groups_pruned,
                         .pruned_indexes = sampled == 1 ? surveyor.pruned_indexes.data : ""};
    survey->files = files.count / Max(1 - files.unread_share, 1e-6);
    survey->surveyed.scale = survey->files / Max(sampled, 1);
    for (int i = 0; i < surveyor.spread_count; i++)
        key_spread_finish(&surveyor.spreads[i], survey->surveyed.scale);
    for (int i = 0; i < list_length(quals); i++) {
        survey->obstacles = lappend(survey->obstacles, (void *)surveyor.reader->pass->obstacles[i]);
        survey->qual_shares[i] = share_of_qual(&surveyor, root, rel, i);
        /* A qual without a filter has had no part in the estimate so far. */
        if (surveyor.reader->pass->filter_of_qual[i] == ABSENT)
            survey->passing_rows *= survey->qual_shares[i].share;
    }
    scale_survey(survey, survey->surveyed.scale);
    survey->numeric_fits = table_numeric_fits(table);
    return *survey;
}

Survey survey_table(PlannerInfo *root, RelOptInfo *rel, Oid relation, List *attributes, List *quals,
                    List *outputs, List *keys, int ticket) {
    MemoryContext context =
        AllocSetContextCreate(CurrentMemoryContext, "parquet_fdw survey", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(context);
    Store *store = store_take_over(ticket, relation, rel->userid);
    Table *table = table_for_query(relation, store, attributes, NULL);
    List *expressions = list_concat(get_actual_clauses(quals), outputs);
    for (int i = 0; i < list_length(keys); i++)
        expressions = lappend(expressions, ((SurveyKey *)list_nth(keys, i))->expr);
    table_use_fields(table, expressions, true);
    Survey survey = survey_files(root, rel, table, quals, keys, caller);
    /* If encryption keys were sought, the estimates and EXPLAIN rest on what this role may see. */
    root->glob->dependsOnRole |= store_sought_keys(store);
    survey.planned.requests = (int)store->planning_requests;
    survey.ticket = store_hand_over(store, relation, rel->userid);
    MemoryContextSwitchTo(caller);

    survey.column_types = palloc0(table->layout.descriptor->natts * sizeof(ValueType));
    for (int i = 0; i < table->attribute_count; i++)
        survey.column_types[table->columns[i].attribute - 1] = table->layout.types[i];
    /* The obstacles themselves are string literals, so only the list needs copying. */
    survey.obstacles = list_copy(survey.obstacles);
    survey.numeric_fits = copyObject(survey.numeric_fits);
    survey.planned.pruned_indexes = pstrdup(survey.planned.pruned_indexes);
    MemoryContextDelete(context);
    return survey;
}
