/* Reads all rows of some files as a given row type, without a foreign table. */
#ifndef FDW_FILE_ROWS_H
#define FDW_FILE_ROWS_H

#include "pg/operator/row_output.h"
#include "pg/table/file_list.h"

/*
 * `path` is a file, a directory or a glob, as the database has it. A column that the files lack is
 * an error. So is, by position, one too many. The caller has checked the privileges.
 */
RowOutput *file_rows_open(const char *path, bool is_literal, Oid server, TupleDesc descriptor,
                          MatchBy match_by);

#endif
