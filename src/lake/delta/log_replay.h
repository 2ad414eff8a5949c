/*
 * Reads the actions of a Delta Lake log into a snapshot.
 *
 * The log is read from its end, so the first action about a file is the one that counts, and only
 * live files take memory. A file's identity is its path together with its deletion vector: a commit
 * that deletes more rows removes the file with the old vector, and adds it with the new one.
 */
#ifndef LAKE_LOG_REPLAY_H
#define LAKE_LOG_REPLAY_H

#include "lake/snapshot/table_format.h"

/* Implements TableFormat.read, for the result of locate_log_segment(). */
void replay_log(const TableRequest *request, Located located, TableSnapshot *snapshot);

#endif
