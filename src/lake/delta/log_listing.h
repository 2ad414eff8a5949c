/* Lists the commits and checkpoints in a Delta Lake table's _delta_log, by their names. */
#ifndef LAKE_LOG_LISTING_H
#define LAKE_LOG_LISTING_H

#include "lake/snapshot/table_format.h"

typedef struct LogFile {
    int64_t version;
    bool is_checkpoint;
    int64_t part, part_count; /* 0 unless it is a part of a checkpoint */
    const DirectoryEntry *entry;
} LogFile;

typedef struct LogListing {
    const char *directory; /* ends in a slash */
    LogFile *files;        /* by version */
    int count;
} LogListing;

/* Fails if the table has no log. */
LogListing log_listing_of_all(const TableRequest *request);

/*
 * Works like log_listing_of_all(), but may start at the checkpoint that _last_checkpoint names.
 * That file is only a hint, so the caller must list all if it finds no checkpoint.
 */
LogListing log_listing_of_recent(const TableRequest *request);

ListedPath log_file_path(const LogListing *log, const LogFile *file, Scratch *memory);

#endif
