/* Checks that a Delta Lake table needs no feature that we lack, and parses its schema. */
#ifndef LAKE_DELTA_SCHEMA_H
#define LAKE_DELTA_SCHEMA_H

#include "lake/snapshot/snapshot.h"

/* Takes the newest protocol action, and returns whether it allows column mapping. */
bool delta_check_protocol(const Tree *protocol, const char *file);

/* Takes the newest metaData action. `file` is for messages. */
void delta_set_schema(TableSnapshot *snapshot, const Tree *metadata, bool may_map,
                      const char *file);

/* Implements SnapshotMethods.parse_schema. */
void delta_parse_schema(TableSnapshot *snapshot, const char *file);

#endif
