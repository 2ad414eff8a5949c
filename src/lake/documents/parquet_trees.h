/* Reads the structs in a Parquet file, as a Delta Lake checkpoint has them, as trees. */
#ifndef LAKE_PARQUET_TREES_H
#define LAKE_PARQUET_TREES_H

#include "base/source.h"
#include "base/trees/tree.h"

/* A top-level struct, and those of its fields that are wanted. The list of them ends with NULL. */
typedef struct WantedStruct {
    const char *name;
    const char *fields[8];
} WantedStruct;

/* The tree has the struct's name, and is valid only during the call. */
typedef void TreeVisitor(void *context, const Tree *tree);

/*
 * Visits each value of the wanted structs that is not NULL, one struct after another. Dates,
 * timestamps and decimals look as they do in JSON, and a map is an object.
 */
void parquet_trees_visit(Source *source, const WantedStruct *wanted, int count, TreeVisitor *visit,
                         void *context);

#endif
