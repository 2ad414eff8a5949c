/*
 * Tells when a Delta Lake table's commits were made. A commit may state its time. Otherwise it is
 * that of its file, made later than the commit before if need be.
 */
#ifndef LAKE_COMMIT_TIMES_H
#define LAKE_COMMIT_TIMES_H

#include "lake/delta/log_listing.h"

/* Returns the last version that is not later than the request's time. Fails if there is none. */
int64_t version_at_time(const TableRequest *request, const LogListing *log);

/* Implements TableFormat.list_versions. */
void list_commits(const TableRequest *request, ByteBuffer *versions);

#endif
