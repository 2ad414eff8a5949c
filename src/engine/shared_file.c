#include "engine/shared_file.h"

SharedOpenFile *shared_file_open(const ScanSetup *setup, int index, Arena *parent) {
    Arena *arena = arena_create(parent, "parquet file");
    SharedOpenFile *file = ARENA_NEW(arena, SharedOpenFile, 1);
    *file = (SharedOpenFile){index, arena, setup->open_file(setup->host, index, arena), 1};
    return file;
}

void shared_file_assign(SharedOpenFile **user, SharedOpenFile *file) {
    SharedOpenFile *old = *user;
    *user = file;
    if (file)
        file->users++;
    if (old && --old->users == 0)
        arena_destroy(old->arena);
}
