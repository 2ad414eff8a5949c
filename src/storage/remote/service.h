/*
 * Builds the HTTP requests for objects and listings, and turns a failed reply into an error. A
 * Service holds what that needs: where requests go, and whose credentials they carry. Its region,
 * URL style and credentials are S3's, and an HTTP address uses none of them.
 */
#ifndef STORAGE_SERVICE_H
#define STORAGE_SERVICE_H

#include "base/scratch.h"

#include "storage/http/http.h"
#include "storage/identity/aws_chain.h"
#include "storage/paths/directory_entry.h"

typedef enum UrlStyle { URL_STYLE_DEFAULT, URL_STYLE_PATH, URL_STYLE_VHOST } UrlStyle;

typedef struct Service {
    const char *endpoint; /* NULL for Amazon's */
    const char *region;   /* NULL for the default */
    int url_style;        /* UrlStyle */
    const char *ca_file;  /* NULL for the system's certificates */
    Credentials credentials;
    AwsIdentity identity; /* if it is set, it gives the keys of each request */
    bool has_environment_keys;
    bool is_cleaning_up; /* after an error, when no wait can be cancelled */
    int timeout_ms;
    bool requester_pays;
    /* Set if a catalog gave the keys. They change each time, so this stands for them as the scope.
     */
    uint64_t vended_scope;
} Service;

/* Tells whether a request that waited long may have keys that have since been replaced. */
static inline bool service_renews_keys(const Service *service) {
    return aws_identity_is_set(&service->identity) || service->vended_scope;
}

/*
 * Tells whether a tag is a strong ETag. Only that kind can be sent in If-Match, and is sure to
 * change with the content.
 */
static inline bool tag_is_strong(const char *tag) {
    return tag && tag[0] == '"';
}

/* Returns the key of an s3:// path, which is what follows the bucket. It may be empty. */
const char *service_key_of(const char *path);

HttpRequest service_object_request(const Service *service, const char *path,
                                   const ObjectFacts *facts, HttpPart part, Scratch *memory);

/*
 * Builds the request for one page of the keys that start with the key of `path`, grouped at their
 * next slash. `token` is the continuation token, or NULL for the first page. `start_after` is a
 * key, or NULL.
 */
HttpRequest service_listing_request(const Service *service, const char *path,
                                    const char *start_after, const char *token, Scratch *memory);

/* Builds a request that changes an S3 object. `query` is empty, or as s3_sign() needs it. */
HttpRequest service_change_request(const Service *service, const char *method, const char *path,
                                   const char *query, Scratch *memory);

/*
 * Returns the access scope, which is never zero. It hashes whatever decides if a request is
 * allowed: the full address of an HTTP object, or for S3 the endpoint, region and credentials.
 */
uint64_t service_access_scope(const Service *service, const ObjectFacts *facts);

/* Raises the error that explains an unsuccessful reply. `action` is "read", "list" or "write". */
_Noreturn void service_fail(const Service *service, const char *action, const char *path,
                            const HttpReply *reply, Arena *arena);

#endif
