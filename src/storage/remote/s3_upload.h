/*
 * Writes one S3 object as a multipart upload. The object does not exist until the upload is
 * completed, and then appears whole.
 */
#ifndef STORAGE_S3_UPLOAD_H
#define STORAGE_S3_UPLOAD_H

#include "storage/remote/service.h"

typedef struct S3Upload {
    const Service *service;
    const char *path;
    Scratch memory;
    const char *id;     /* escaped; NULL unless the upload has been started and is still open */
    ByteBuffer part;    /* the bytes that have not been sent */
    ByteBuffer receipt; /* the XML that lists the parts so far */
    int part_count;
    Transfer *transfer; /* the latest, or NULL */
} S3Upload;

/* Makes no request yet. The service and the path must last as long as the arena. */
S3Upload *s3_upload_create(const Service *service, const char *path, Arena *arena);

void s3_upload_write(S3Upload *upload, Bytes bytes);

/* Sends what is left. No bytes may follow. */
void s3_upload_flush(S3Upload *upload);

/* Makes the object appear. Returns false if one is there already, and may not be replaced. */
bool s3_upload_complete(S3Upload *upload, bool replaces);

/* Deletes the object at the upload's path, whoever wrote it. */
void s3_upload_delete_object(S3Upload *upload);

/*
 * Takes an upload back after a failure: its parts and, if so asked, its object. Each gets one short
 * attempt, whose failure is no error. Returns false if something may be left.
 */
bool s3_upload_abandon(S3Upload *upload, bool deletes_object);

#endif
