/*
 * A file's schema as its table sees it. A table's fields may have been renamed, dropped, added or
 * widened since the file was written, at any depth. The view is a copy of the file's schema with
 * those changes made, so that the code which reads columns by name need not know of them.
 */
#ifndef LAKE_FILE_VIEW_H
#define LAKE_FILE_VIEW_H

#include "lake/snapshot/table_schema.h"

typedef struct FileView {
    Schema schema;
    const SchemaNode *
        *nodes; /* the view's node for each of the table's; NULL if the file lacks it */
} FileView;

/* Fails if the table binds by ids, and neither the file nor a name mapping gives any. */
FileView *file_view_of(const TableSchema *table, const Schema *file, const char *path,
                       Scratch *memory);

/* Returns a copy of a file's schema with the ids that the table's name mapping gives it, if need
 * be. */
Schema file_schema_with_ids(const TableSchema *table, const Schema *file, const char *path,
                            Scratch *memory);

#endif
