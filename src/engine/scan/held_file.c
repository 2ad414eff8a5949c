#include "engine/scan/held_file.h"

HeldFile *held_file_open(const ScanSetup *setup, int index, Arena *parent) {
    Arena *arena = arena_create(parent, "parquet file");
    HeldFile *file = ARENA_NEW(arena, HeldFile, 1);
    *file = (HeldFile){index, arena, setup->open_file(setup->host, index, arena), 1};
    return file;
}

void held_file_assign(HeldFile **user, HeldFile *file) {
    HeldFile *old = *user;
    *user = file;
    if (file)
        file->users++;
    if (old && --old->users == 0)
        arena_destroy(old->arena);
}

const RowBitmap *held_file_deleted_rows(HeldFile *file, const ScanSetup *setup) {
    if (!file->opened.may_have_deleted_rows)
        return NULL;
    if (!file->deleted.words)
        file->deleted = setup->read_deleted_rows(setup->host, file->index,
                                                 file->opened.footer->row_count, file->arena);
    return &file->deleted;
}
