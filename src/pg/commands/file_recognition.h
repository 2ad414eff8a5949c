/* Tells the files that are meant to be Parquet from the others in a directory that is imported. */
#ifndef FDW_FILE_RECOGNITION_H
#define FDW_FILE_RECOGNITION_H

#include "pg/table/file_list.h"

/* Returns the length of the name's Parquet suffix, or 0 if it has none. */
size_t parquet_suffix_length(const char *name);

/* Counts the files that have neither the name nor the magic bytes of a Parquet file. */
int count_other_files(Store *store, const FileList *files);

#endif
