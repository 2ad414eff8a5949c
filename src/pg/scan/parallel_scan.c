#include "pg/scan/parallel_scan.h"

#include "access/parallel.h"

#include "base/activity.h"
#include "lake/formats/formats.h"
#include "lake/snapshot/snapshot_copy.h"
#include "pg/host/host.h"

/* A ListedPath whose strings are offsets from the start of the ParallelScan. */
typedef struct SharedFile {
    Size path_offset, address_offset, tag_offset; /* 0 for no string */
    int below_table, below_root;
    int64_t object_size;
} SharedFile;

/* The files are followed by the queue, a "was found" flag for each column, and the strings. A
 * snapshot, which has the paths too, takes the place of the strings. */
struct ParallelScan {
    _Atomic int64_t counters[SCAN_COUNTERS];
    _Atomic int64_t activity[ACTIVITIES];
    _Atomic bool has_bound_file;
    int file_count;
    FormatName format; /* of the snapshot, or FORMAT_AUTO if there is none */
    SharedFile files[];
};

static Size queue_offset(int file_count) {
    return MAXALIGN(sizeof(ParallelScan) + file_count * sizeof(SharedFile));
}
static Size flags_offset(int file_count) {
    return queue_offset(file_count) + work_queue_size(file_count);
}
static _Atomic bool *found_flags(ParallelScan *shared) {
    return (_Atomic bool *)((char *)shared + flags_offset(shared->file_count));
}
WorkQueue *parallel_scan_queue(ParallelScan *shared) {
    return (WorkQueue *)((char *)shared + queue_offset(shared->file_count));
}

static Size room_for(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

static Size put_string(ParallelScan *shared, Size *end, const char *text) {
    if (!text)
        return 0;
    Size offset = *end;
    *end = stpcpy((char *)shared + offset, text) + 1 - (char *)shared;
    return offset;
}

static const char *string_at(const ParallelScan *shared, Size offset) {
    return offset ? (const char *)shared + offset : NULL;
}

static Size strings_offset(const Table *table, int file_count) {
    return MAXALIGN(flags_offset(file_count) + table->layout.column_count);
}

/* Returns the size of the packed snapshot, and copies it unless `to` is NULL. */
static Size pack_snapshot(const FileList *files, char *to) {
    ByteBuffer packed = buffer_in(arena_of(CurrentMemoryContext));
    snapshot_pack(files->snapshot, files->files, files->count, &packed);
    Size size = packed.size;
    if (to)
        memcpy(to, packed.data, size);
    buffer_release(&packed);
    return size;
}

Size parallel_scan_size(const Table *table, const FileList *files) {
    Size size = strings_offset(table, files->count);
    if (files->snapshot)
        return size + pack_snapshot(files, NULL);
    for (const ListedPath *file = files->files; file < files->files + files->count; file++)
        size += room_for(file->path) + room_for(file->object.address) + room_for(file->object.tag);
    return size;
}

void parallel_scan_init(ParallelScan *shared, const Table *table, const FileList *files,
                        int process_count) {
    Size offset = strings_offset(table, files->count);
    memset(shared, 0, offset);
    shared->file_count = files->count;
    if (files->snapshot) {
        shared->format = format_of_snapshot(files->snapshot);
        pack_snapshot(files, (char *)shared + offset);
    }
    for (int i = 0; !files->snapshot && i < files->count; i++) {
        const ListedPath *file = &files->files[i];
        Size path = put_string(shared, &offset, file->path),
             address = put_string(shared, &offset, file->object.address),
             tag = put_string(shared, &offset, file->object.tag);
        shared->files[i] = (SharedFile){
            path, address, tag, file->below_table, file->below_root, file->object.size};
    }
    work_queue_init(parallel_scan_queue(shared), files->count, process_count);
    /* The leader may have opened files already, to rank them. */
    for (int i = 0; i < files->count; i++)
        if (omissions_have_file(&table->omissions, files->files[i].path))
            parallel_scan_queue(shared)->files[i].was_reported = true;
}

FileList parallel_scan_files(const ParallelScan *shared, const Table *table) {
    FileList files = {ARENA_NEW(arena_of(table->context), ListedPath, shared->file_count),
                      shared->file_count};
    if (shared->format != FORMAT_AUTO)
        files.snapshot = snapshot_unpack(
            (const uint8_t *)shared + strings_offset(table, files.count),
            &TABLE_FORMATS[shared->format].snapshot_methods, arena_of(table->context));
    for (int i = 0; i < files.count; i++) {
        const SharedFile *file = &shared->files[i];
        files.files[i] =
            files.snapshot ? listed_data_file(&files.snapshot->files[i])
                           : (ListedPath){string_at(shared, file->path_offset),
                                          file->below_table,
                                          file->below_root,
                                          {string_at(shared, file->address_offset),
                                           string_at(shared, file->tag_offset), file->object_size}};
    }
    return files;
}

static void move_counts(_Atomic int64_t *to, int64_t *from, int count) {
    for (int i = 0; i < count; i++) {
        if (from[i])
            to[i] += from[i];
        from[i] = 0;
    }
}

void parallel_scan_publish(ParallelScan *shared, const Table *table, int64_t *counters) {
    if (!IsParallelWorker())
        return;
    move_counts(shared->counters, counters, SCAN_COUNTERS);
    move_counts(shared->activity, process_activity, ACTIVITIES);
    /*
     * The columns come first. If the leader saw that a file was bound but not yet which columns it
     * had, it would warn that they are missing.
     */
    for (int i = 0; i < table->layout.column_count; i++)
        if (table->was_found[i] && !found_flags(shared)[i])
            found_flags(shared)[i] = true;
    if (table->has_bound_file && !shared->has_bound_file)
        shared->has_bound_file = true;
}

void parallel_scan_collect(ParallelScan *shared, Table *table, int64_t *counters) {
    if (IsParallelWorker())
        return;
    table->has_bound_file |= shared->has_bound_file;
    for (int i = 0; i < SCAN_COUNTERS; i++)
        counters[i] += shared->counters[i];
    for (int i = 0; i < ACTIVITIES; i++)
        process_activity[i] += shared->activity[i];
    for (int i = 0; i < table->layout.column_count; i++)
        table->was_found[i] |= found_flags(shared)[i];
}
