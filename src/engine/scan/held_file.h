/*
 * A held file is an open file with a reference count. The lookahead may be several files ahead of
 * the scan, and a file stays open as long as either of them uses it.
 */
#ifndef ENGINE_HELD_FILE_H
#define ENGINE_HELD_FILE_H

#include "engine/scan/scan_setup.h"

typedef struct HeldFile {
    int index; /* in the scan's list of files */
    Arena *arena;
    OpenFile opened;
    int users;
    Arena *indexes, *earlier_indexes; /* keep the lookahead's last two requests for page indexes */
    RowBitmap deleted;
} HeldFile;

/* Opens a file, with the caller as its one user. */
HeldFile *held_file_open(const ScanSetup *setup, int index, Arena *parent);

/*
 * Points `*user` at `file`, which may be NULL. The file that it pointed at before, if any, is
 * closed if that was its last user.
 */
void held_file_assign(HeldFile **user, HeldFile *file);

/* Returns the file's deleted rows, which it reads on the first call; or NULL if it can have none.
 */
const RowBitmap *held_file_deleted_rows(HeldFile *file, const ScanSetup *setup);

/* Makes the batch read from this file. */
static inline void held_file_give_to_batch(const HeldFile *file, FileBatch *batch) {
    file_batch_set_file(batch, file->opened.source, file->opened.footer, file->opened.bindings);
}

#endif
