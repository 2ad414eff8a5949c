/* Defines a TableReader, for the modules that serve one. See table_reader.h for an overview. */
#ifndef FDW_READER_STATE_H
#define FDW_READER_STATE_H

#include "engine/scan/scan.h"
#include "lake/deletes/delete_cache.h"
#include "pg/scan/scan_pass.h"
#include "pg/table/file_binding.h"
#include "pg/table/file_list.h"

typedef struct TableReader {
    BatchInput input; /* must be first, since its methods cast it to the reader */
    Table *table;
    int64_t *counters;
    MemoryContext context;
    int buffer_shares;      /* how many readers work side by side, and share the remote buffer */
    bool reports_omissions; /* it counts misfits, and warns of skipped files */
    bool ignores_deletes;   /* its rows serve only estimates */
    bool is_screening;      /* errors in making Datums are being caught */
    /* If set, it is told of each misfit that screening finds, in place of the counter. */
    void (*on_misfit)(struct TableReader *reader, int column, uint32_t row, ErrorData *error);
    void *misfit_context;
    ScanPass *pass; /* NULL before the first */

    FileScan *scan; /* NULL until a pass starts, and after reader_release() */
    FileList files;
    DeleteCache deletes;         /* it lasts as long as `scan` */
    int columns_with_statistics; /* the table's count when `scan` was created */
} TableReader;

/* Returns how a column's Datums are made in the file that is open. */
static inline const ColumnMaker *reader_maker(const TableReader *reader, int column) {
    return &((const BoundFile *)reader->scan->file->opened.host_part)->makers[column];
}

#endif
