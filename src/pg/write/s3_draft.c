/* A draft in a bucket is an upload that has not been completed. */
#include "pg/write/draft.h"

#include "pg/host/host.h"
#include "storage/remote/s3_upload.h"

typedef struct S3Draft {
    Draft draft;
    S3Upload *upload;
} S3Draft;

static void write_bytes(Sink *sink, Bytes bytes) {
    s3_upload_write(((S3Draft *)sink)->upload, bytes);
}

static void finish(Draft *draft) {
    s3_upload_flush(((S3Draft *)draft)->upload);
}

static bool publish(Draft *draft, bool replaces) {
    return draft->is_published = s3_upload_complete(((S3Draft *)draft)->upload, replaces);
}

static bool discard(Draft *draft, bool removes_file) {
    return s3_upload_abandon(((S3Draft *)draft)->upload, removes_file);
}

Draft *s3_draft_create(const Service *service, const char *path) {
    static const DraftMethods methods = {finish, publish, discard};
    S3Draft *remote = palloc(sizeof *remote);
    path = pstrdup(path);
    *remote = (S3Draft){{{path, write_bytes}, &methods},
                        s3_upload_create(service, path, arena_of(CurrentMemoryContext))};
    return &remote->draft;
}
