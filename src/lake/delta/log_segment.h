/*
 * Chooses the files of a Delta Lake log that make up one version: the newest complete checkpoint
 * that is not past it, and each commit from there on.
 */
#ifndef LAKE_LOG_SEGMENT_H
#define LAKE_LOG_SEGMENT_H

#include "lake/snapshot/table_format.h"

typedef struct LogSegment {
    const char *directory;
    const ListedPath *files; /* the commits, newest first, and then the parts of the checkpoint */
    int commit_count, count;
} LogSegment;

/* Implements TableFormat.locate. The result's `own` is a LogSegment. */
Located locate_log_segment(const TableRequest *request);

#endif
