/* Signs requests to S3 with AWS Signature Version 4. Nothing here raises an error. */
#ifndef STORAGE_S3_SIGNATURE_H
#define STORAGE_S3_SIGNATURE_H

#include <time.h>

#include "storage/http/http_request.h"

/* Receives one header, whose strings last only for the call. Returns false on failure. */
typedef bool (*HeaderSink)(void *context, const char *name, const char *value);

/*
 * Gives `sink` the headers that sign a request at the time `now`, Host among them. `range` is the
 * value of the Range header that the caller sends, or NULL. Returns false when memory runs out, or
 * when libcrypto or the sink fails.
 *
 * The URL is signed as it stands, so it must be in canonical form already: it has a path, its
 * escapes are those of url_encode(), and its parameters each have an equals sign and are sorted by
 * name.
 */
bool s3_sign(const HttpRequest *request, const char *range, time_t now, HeaderSink sink,
             void *context);

#endif
