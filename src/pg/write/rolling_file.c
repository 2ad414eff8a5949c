#include "pg/write/rolling_file.h"

#include "pg/host/host.h"

/* Sizes are looked at about so many times on the way to a limit. */
#define CHECKS_FOR_A_LIMIT 64

typedef struct OpenFile {
    FileWriter *writer;
    Draft *draft; /* NULL for a stream */
    int64 bytes_to_next_check;
    int64 reported_memory, reported_size;
} OpenFile;

static int open_file_count;
static int64 memory_of_open_files;

static void forget_file(void *argument) {
    open_file_count--;
    memory_of_open_files -= ((OpenFile *)argument)->reported_memory;
}

void folder_open_file(FileSeries *series, Folder *folder) {
    if (folder->open_file)
        return;
    Arena *arena = arena_create(arena_of(series->context), "parquet_fdw new file");
    OpenFile *file = ARENA_NEW(arena, OpenFile, 1);
    open_file_count++;
    arena_on_release(arena, forget_file, file);
    if (series->drafts)
        file->draft = draft_set_add(series->drafts, folder->path, folder->file_count++);
    file->writer = file_writer_create(&series->recipe,
                                      file->draft ? &file->draft->sink : series->stream, arena);
    folder->open_file = file;
}

static void report_sizes(FileSeries *series, OpenFile *file) {
    int64 memory = (int64)file_writer_group_memory(file->writer), size = file->writer->sink->size;
    memory_of_open_files += memory - file->reported_memory;
    series->bytes_written += size - file->reported_size;
    file->reported_memory = memory;
    file->reported_size = size;
}

void folder_close_file(FileSeries *series, Folder *folder) {
    OpenFile *file = folder->open_file;
    if (!file)
        return;
    file_writer_finish(file->writer);
    report_sizes(series, file);
    if (file->draft) {
        file->draft->row_count = file->writer->row_count;
        file->draft->methods->finish(file->draft);
    }
    folder->open_file = NULL;
    arena_destroy(file->writer->arena);
}

static void check_sizes(FileSeries *series, Folder *folder) {
    const WriteOptions *options = series->options;
    OpenFile *file = folder->open_file;
    int64 share = options->row_group_size_bytes / open_file_count,
          file_limit = options->file_size_bytes ? options->file_size_bytes : PG_INT64_MAX;
    file->bytes_to_next_check = Min(share, file_limit) / CHECKS_FOR_A_LIMIT;
    report_sizes(series, file);
    if (file->writer->group_rows < options->row_group_size &&
        (memory_of_open_files < options->row_group_size_bytes || file->reported_memory < share) &&
        file_writer_size(file->writer) < file_limit - 2 * file->bytes_to_next_check)
        return;
    file_writer_end_group(file->writer);
    report_sizes(series, file);
    /* The group has shrunk in compression, which may have left room for another. */
    if (file_writer_size(file->writer) >= file_limit / 4 * 3)
        folder_close_file(series, folder);
}

void folder_add_row(FileSeries *series, Folder *folder, const TupleTableSlot *row) {
    folder_open_file(series, folder);
    OpenFile *file = folder->open_file;
    file->bytes_to_next_check -= (int64)row_encoder_write(series->encoder, row, file->writer);
    if (file->bytes_to_next_check < 0 ||
        file->writer->group_rows >= series->options->row_group_size)
        check_sizes(series, folder);
}
