#include "pg/scan/first_row.h"

#include "pg/scan/path_filter.h"

/*
 * The search tries this many directories before it lists them all. Planning has listed as many, so
 * on remote storage they cost no request.
 */
#define FIRST_DIRECTORIES 128

static bool has_rows(FileScan *scan, int file_count) {
    for (int file = 0; file < file_count; file++) {
        scan_open_file(scan, file);
        if (scan->batch.footer->row_count > 0)
            return true;
    }
    return false;
}

static bool passes_in_files(TableReader *reader, FileList files) {
    reader->pass->query.applies_filters = reader->pass->query.reads_only_deciding = true;
    FileScan *scan = reader_start(reader, files, NULL);
    if (scan->query.filters.count == 0 && !scan->setup.drops_misfits && !files.snapshot)
        return has_rows(scan, files.count);
    while (scan_next(scan)) {
        const uint32_t *undecided = scan->batch.base.undecided;
        for (uint32_t row = 0; row < scan->batch.rows.count; row++)
            if (!undecided ||
                filters_settle_row(&scan->query.filters, &scan->batch.base, row, undecided[row]))
                return true;
    }
    return false;
}

static bool passes_in_table(TableReader *reader, const PathList *literal_paths) {
    FileList sample = list_matching_files(reader->pass, literal_paths, FIRST_DIRECTORIES);
    return passes_in_files(reader, sample) ||
           (sample.unread_share > 0 &&
            passes_in_files(reader, list_matching_files(reader->pass, literal_paths, 0)));
}

bool some_row_passes(TableReader *reader, Quals quals, const FileList *files,
                     const PathList *literal_paths) {
    reader_begin_pass(reader, quals, ALL_PARAMETERS);
    int64_t *counters = reader->counters, before[COUNT_BYTES_READ];
    memcpy(before, counters, sizeof before);
    bool passes = files ? passes_in_files(reader, *files) : passes_in_table(reader, literal_paths);
    scan_finish_piece(reader->scan);
    /* The search's rows are not the query's, but what it has fetched or left out still counts. */
    memcpy(counters, before, sizeof before);
    return passes;
}
