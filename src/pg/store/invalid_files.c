#include "pg/store/invalid_files.h"

#include "pg/host/error_trap.h"
#include "pg/host/host.h"

typedef struct FooterRead {
    Store *store;
    Source *source;
    ColumnChoice choice;
    Footer *footer;
} FooterRead;

static void read_footer(void *argument) {
    FooterRead *read = argument;
    read->footer = store_read_footer(read->store, read->source, read->choice);
}

static Footer *empty_footer(Arena *arena) {
    Footer *footer = ARENA_NEW(arena, Footer, 1);
    SchemaNode *root = ARENA_NEW(arena, SchemaNode, 1);
    *root = (SchemaNode){bytes_of_string(""), .physical = ABSENT};
    *footer = (Footer){scratch_in(arena),
                       {root, .node_count = 1, .memory = &footer->memory},
                       .knows_durations = true};
    return footer;
}

Footer *footer_unless_invalid(Store *store, Source *source, ColumnChoice choice,
                              ErrorData **defect) {
    if (!defect)
        return store_read_footer(store, source, choice);
    FooterRead read = {store, source, choice};
    if (!(*defect = trap_error(read_footer, &read)))
        return read.footer;
    bool is_being_written = !source_is_remote(source) && error_is_failure(*defect, FAIL_CHANGED);
    if (!is_being_written && !error_is_failure(*defect, FAIL_NOT_PARQUET))
        ReThrowError(*defect);
    /* However the file grows, it is the same to a scan for as long as it is unfinished. */
    source->version = 1;
    return empty_footer(source->arena);
}

void warn_of_skipped_file(const ErrorData *defect) {
    ereport(WARNING, errcode(ERRCODE_DATA_CORRUPTED),
            errmsg("skipping an invalid file: %s", defect->message));
}
