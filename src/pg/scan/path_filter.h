/*
 * Rules out directories and files without opening them: by the column values in their paths, or by
 * what the snapshot of a Delta Lake or Iceberg table says of them.
 */
#ifndef FDW_PATH_FILTER_H
#define FDW_PATH_FILTER_H

#include "pg/scan/scan_pass.h"
#include "pg/table/file_list.h"

/* Returns false when no row at or below the path can pass the quals. */
bool path_may_match(const ScanPass *pass, const ListedPath *listed);

/* Returns the range of an expression in a file. Its bounds last until the next call of either. */
ValueRange path_range_of(const ScanPass *pass, const ListedPath *listed, const BatchExpr *expr);

/*
 * Lists the table's files, leaving out the directories, or the files of a snapshot, that the quals
 * rule out. The list lasts as long as the table. A `directory_limit` other than 0 makes it a
 * sample.
 */
FileList list_matching_files(ScanPass *pass, const PathList *literal_paths, int directory_limit);

#endif
