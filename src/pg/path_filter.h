/* Rules out directories and files by the column values in their paths. */
#ifndef FDW_PATH_FILTER_H
#define FDW_PATH_FILTER_H

#include "pg/reader.h"

/* False when no row at or below the path can pass the quals of the reader's current pass. */
bool path_may_match(TableReader *reader, const ListedPath *listed);

#endif
