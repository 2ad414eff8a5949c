#include "pg/estimate/surveyed_files.h"

#include "nodes/makefuncs.h"

#include "base/hash.h"
#include "pg/host/settings.h"
#include "pg/store/snapshot_cache.h"

SurveyedFiles surveyed_files_in(MemoryContext context, int most) {
    return (SurveyedFiles){context, MemoryContextAlloc(context, most * sizeof(ListedPath)),
                           MemoryContextAlloc(context, most * sizeof(double)), .scale = 1};
}

static const char *copy_of(const char *text, MemoryContext context) {
    return text ? MemoryContextStrdup(context, text) : NULL;
}

void surveyed_files_add(SurveyedFiles *files, const ListedPath *listed, const FileBatch *batch) {
    const Source *source = batch->source;
    ListedPath *copy = &files->paths[files->count];
    *copy = *listed;
    if (listed->data && files->count == 0) {
        snapshot_hold(listed->data->snapshot, files->context);
        files->signature = hash_of_bytes(listed->data->snapshot->schema_text);
    }
    copy->path = copy_of(listed->path, files->context);
    copy->object.address = copy_of(listed->object.address, files->context);
    copy->object.tag = copy_of(listed->object.tag, files->context);
    files->row_counts[files->count++] = (double)batch->footer->row_count;
    files->rows += (double)batch->footer->row_count;

    const uint64 identity[] = {hash_of_bytes(bytes_of_string(listed->path)), source->version,
                               (uint64)source->change_stamp, source->access_scope};
    for (int i = 0; i < COUNT_OF(identity); i++)
        files->signature = hash_word(files->signature, identity[i]);
    files->has_remote |= source_is_remote(source);
    files->has_encrypted |= batch->footer->encryption != NULL;
    files->has_uncached |=
        files->has_encrypted || source->must_not_be_cached || settings.footer_cache_kb == 0;
}

TableReader *surveyed_files_reader(const SurveyedFiles *files, Table *table, int64_t *counters) {
    Form_pg_attribute attribute = batch_layout_attribute(&table->layout, 0);
    table->options.read_mode = READ_RANGE;
    table->columns[0].has_warned = true;

    /* A pruner keeps the ranges of only those columns that a qual uses. No row is filtered. */
    NullTest *qual = makeNode(NullTest);
    qual->arg = (Expr *)makeVar(1, attribute->attnum, attribute->atttypid, attribute->atttypmod,
                                attribute->attcollation, 0);
    qual->nulltesttype = IS_NOT_NULL;
    TableReader *reader = reader_create(table, counters);
    reader->reports_omissions = false;
    reader->ignores_deletes = true;
    reader_begin_pass(reader, (Quals){list_make1(qual), list_make1_int(true)}, NO_PARAMETERS)
        ->query.applies_filters = false;
    reader_start(reader, (FileList){files->paths, files->count}, NULL);
    return reader;
}
