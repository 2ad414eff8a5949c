/*
 * Remembers the files, rows and values that a scan has left out. A scan may meet each several
 * times, as in a nested loop or in the two visits of a top-N, but must report it only once.
 */
#ifndef FDW_OMISSIONS_H
#define FDW_OMISSIONS_H

#include "pg/host/compat.h"

#include "utils/hsearch.h"

typedef struct Omissions {
    MemoryContext context;
    HTAB *seen; /* NULL until there is one */
} Omissions;

/*
 * Notes an omission, and returns true if it is new. `row` is ABSENT for a whole file, and `column`
 * for a whole row. Only the first million are remembered, so later ones are always new.
 */
bool omissions_add(Omissions *omissions, const char *path, int64 row, int column);

bool omissions_have_file(const Omissions *omissions, const char *path);

#endif
