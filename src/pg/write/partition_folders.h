/* Gives each row its Hive directory, such as year=2024/country=DE/, by the option partition_by. */
#ifndef FDW_PARTITION_FOLDERS_H
#define FDW_PARTITION_FOLDERS_H

#include "pg/host/compat.h"

#include "executor/tuptable.h"

typedef struct Folder {
    const char *path; /* below the data set, with a slash at its end; empty without partitions */
    int number;       /* in the order in which folders were met */
    int file_count;
    void *open_file; /* for the caller */
} Folder;

typedef struct PartitionFolders PartitionFolders;

/*
 * `attributes` lists the partition columns, from 0, and `names` has each attribute's name in the
 * files. Folders live in the current memory context.
 */
PartitionFolders *partition_folders_create(TupleDesc descriptor, List *attributes,
                                           const char **names);

/* It leaves garbage in the current memory context. */
Folder *folder_of_row(PartitionFolders *folders, const TupleTableSlot *row);

/* Returns a list of Folder, by number. Without partitions, it always has the one folder. */
List *all_folders(const PartitionFolders *folders);

#endif
