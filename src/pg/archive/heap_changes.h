/* Finds out whether a heap table has changed since a snapshot was taken. */
#ifndef FDW_HEAP_CHANGES_H
#define FDW_HEAP_CHANGES_H

#include "pg/host/compat.h"

#include "utils/snapshot.h"

/*
 * The snapshot must have been active or registered all along, and the caller must have locked
 * writers out. Only the pages that VACUUM has not marked as visible to all are read.
 */
bool heap_has_changed_since(Oid relation, Snapshot before);

#endif
