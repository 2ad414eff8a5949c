/* Lists the manifests of an Iceberg snapshot. */
#ifndef LAKE_MANIFEST_LIST_H
#define LAKE_MANIFEST_LIST_H

#include "lake/iceberg/metadata_file.h"

typedef struct Manifest {
    int64_t spec_id;    /* ABSENT if only the manifest itself says */
    int64_t sequence;   /* which its added entries inherit */
    int64_t live_count; /* of its entries, or 0 if that is not stated */
} Manifest;

typedef struct Manifests {
    ByteBuffer paths; /* of ListedPath */
    ByteBuffer facts; /* of Manifest */
} Manifests;

typedef struct ManifestList {
    Manifests of_data, of_deletes;
} ManifestList;

/* `snapshot` is the snapshot's entry in the metadata. The result is in the request's memory. */
ManifestList manifest_list_of(const TableRequest *request, const TablePaths *paths,
                              const Tree *snapshot, const char *file);

/* Fails if a record of a manifest or of a manifest list says that its file is encrypted. */
void refuse_key_metadata(const Tree *record, const char *file);

#endif
