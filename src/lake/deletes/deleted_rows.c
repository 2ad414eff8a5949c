#include "lake/deletes/deleted_rows.h"

#include "lake/deletes/deletion_vector.h"
#include "lake/deletes/equality_deletes.h"
#include "lake/deletes/position_deletes.h"
#include "lake/documents/limits.h"
#include "lake/snapshot/table_paths.h"

/* A commit's keys spare its own rows, but its positions do not. A vector replaces all positions. */
static bool applies_to(const DeleteFile *deletes, const DataFile *file) {
    return deletes->key_count > 0 ? file->sequence < deletes->sequence
                                  : file->sequence <= deletes->sequence && !file->vector;
}

#define DELETE_LISTS_OF(file) \
    { (file)->deletes, (file)->partition->deletes, (file)->snapshot->global_deletes }

bool data_file_may_have_deletes(const DataFile *file) {
    const DeleteFile *const lists[] = DELETE_LISTS_OF(file);
    for (int i = 0; i < COUNT_OF(lists); i++)
        for (const DeleteFile *deletes = lists[i]; deletes; deletes = deletes->next)
            if (applies_to(deletes, file))
                return true;
    return file->vector != NULL;
}

static void announce(Store *store, const char *path) {
    ListedPath listed = listed_file(path);
    store_announce_file(store, &listed);
}

void deleted_rows_announce(const DataFile *file, DeleteCache *cache) {
    if (file->vector && file->vector->path &&
        !delete_cache_find(cache, bytes_of_string(file->vector->path)))
        announce(cache->store, file->vector->path);
    if (file->deletes && applies_to(file->deletes, file))
        announce(cache->store, file->deletes->path);
}

RowBitmap deleted_rows_read(const DataFile *file, int64_t row_count, DeleteCache *cache,
                            Arena *arena) {
    if (row_count > MAX_ROWS_WITH_DELETES)
        host_fail(FAIL_LIMIT, place_of_file(file->path),
                  "cannot apply deletes to more than %lld rows", (long long)MAX_ROWS_WITH_DELETES);
    const DeleteFile *const lists[] = DELETE_LISTS_OF(file);
    RowBitmap rows = row_bitmap_for(row_count, arena);
    Scratch memory = scratch_in(arena_create(arena, "parquet deletes"));
    if (file->vector)
        deletion_vector_read(file, cache, &rows, &memory);
    for (int i = 0; i < COUNT_OF(lists); i++) {
        for (const DeleteFile *deletes = lists[i]; deletes; deletes = deletes->next)
            if (deletes->key_count == 0 && applies_to(deletes, file))
                position_deletes_read(deletes, lists[i] != file->deletes, file, cache, &rows);
        equality_deletes_read(lists[i], file, cache, &rows, &memory);
    }
    arena_destroy(memory.arena);
    return rows;
}
