/* The most that a table's metadata may claim. docs/reference.md lists these. */
#ifndef LAKE_LIMITS_H
#define LAKE_LIMITS_H

#define MAX_METADATA_BYTES (1 << 30) /* of one file or Avro block, also once it is expanded */
#define MAX_TABLE_FILES 20000000
#define MAX_CHECKPOINT_ROWS 100000000
#define MAX_ROWS_WITH_DELETES (INT64_C(1) << 32) /* in one data file */
#define MAX_KEY_COLUMNS 1024                     /* of equality deletes */
#define MAX_PATH_BYTES 16384

#endif
