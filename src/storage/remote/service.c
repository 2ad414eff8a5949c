#include "storage/remote/service.h"

#include "base/hash.h"
#include "storage/http/s3_xml.h"
#include "storage/paths/path_names.h"
#include "storage/paths/url.h"

#define DEFAULT_REGION "us-east-1"
#define LONGEST_LISTING_PAGE (16 << 20)
#define LONGEST_CHANGE_REPLY (1 << 20)

static const char *region_of(const Service *service) {
    return service->region ? service->region : DEFAULT_REGION;
}

const char *service_key_of(const char *path) {
    const char *slash = strchr(url_after_scheme(path), '/');
    return slash ? slash + 1 : "";
}

/*
 * Returns the bucket's name. That may become part of a host name, so it is checked for characters
 * that could lead to another host.
 */
static const char *bucket_of(const char *path, Scratch *memory) {
    const char *start = url_after_scheme(path),
               *bucket = scratch_format(memory, "%.*s", (int)strcspn(start, "/"), start);
    if (!url_is_word(bucket, "-._") || bucket[0] == '.')
        host_fail(FAIL_BAD_PATH, place_of_file(NULL),
                  "\"%s\" does not start with a valid bucket name", path);
    return bucket;
}

/*
 * Returns the escaped key. The segments "." and ".." are refused, because a gateway might resolve
 * them and so lead the request out of the endpoint's path.
 */
static const char *encoded_key_of(const char *path, Scratch *memory) {
    const char *key = service_key_of(path), *enclosed = scratch_format(memory, "/%s/", key);
    if (strstr(enclosed, "/./") || strstr(enclosed, "/../"))
        host_fail(FAIL_BAD_PATH, place_of_file(NULL),
                  "\"%s\" has \".\" or \"..\" between its slashes", path);
    return url_encode(key, true, memory);
}

/* A bucket of S3 Express One Zone is named NAME--ZONE--x-s3. Returns that zone, or NULL. */
static const char *express_zone_of(const char *bucket, Scratch *memory) {
    static const char suffix[] = "--x-s3";
    const char *end =
        name_ends_with(bucket, suffix) ? bucket + strlen(bucket) - strlen(suffix) : bucket;
    for (const char *start = end; start > bucket + 2; start--)
        if (start < end && start[-1] == '-' && start[-2] == '-')
            return scratch_format(memory, "%.*s", (int)(end - start), start);
    return NULL;
}

static const char *endpoint_for(const Service *service, const char *bucket, Scratch *memory) {
    const char *region = region_of(service), *zone = express_zone_of(bucket, memory);
    return service->endpoint ? service->endpoint
                             : scratch_format(memory, "s3%s%s.%s.%s", zone ? "express-" : "",
                                              zone ? zone : "", region, url_amazon_domain(region));
}

/* Returns the bucket's URL, which ends in a slash. */
static const char *bucket_url(const Service *service, const char *path, Scratch *memory) {
    const char *bucket = bucket_of(path, memory), *host = endpoint_for(service, bucket, memory);
    const char *scheme = strncmp(host, "http://", 7) == 0 ? "http" : "https";
    if (url_scheme(host) == SCHEME_HTTP)
        host = strstr(host, "://") + 3;
    int size = (int)strlen(host);
    while (host[size - 1] == '/')
        size--;

    /* Amazon's certificates do not cover a bucket with a dot in its name, and a host name has no
     * case. */
    bool is_in_host = service->url_style == URL_STYLE_DEFAULT
                          ? !service->endpoint && !strpbrk(bucket, "._ABCDEFGHIJKLMNOPQRSTUVWXYZ")
                          : service->url_style == URL_STYLE_VHOST;
    return is_in_host ? scratch_format(memory, "%s://%s.%.*s/", scheme, bucket, size, host)
                      : scratch_format(memory, "%s://%.*s/%s/", scheme, size, host, bucket);
}

static bool is_express(const char *path, Scratch *memory) {
    return express_zone_of(bucket_of(path, memory), memory) != NULL;
}

static Credentials keys_of(const Service *service, Scratch *memory) {
    KeySearch search = {region_of(service), service->ca_file, service->timeout_ms, memory,
                        service->is_cleaning_up};
    return aws_identity_is_set(&service->identity)
               ? aws_identity_keys(&service->identity, service->credentials, &search).keys
               : service->credentials;
}

/* `rest` follows the bucket in the URL. */
static HttpRequest s3_request(const Service *service, const char *path, const char *rest,
                              HttpPart part, Scratch *memory) {
    return (HttpRequest){scratch_format(memory, "%s%s", bucket_url(service, path, memory), rest),
                         part,
                         .credentials = keys_of(service, memory),
                         .region = region_of(service),
                         .ca_file = service->ca_file,
                         .timeout_ms = service->timeout_ms,
                         .pays_for_request = service->requester_pays,
                         .signed_service = is_express(path, memory) ? "s3express" : NULL};
}

HttpRequest service_object_request(const Service *service, const char *path,
                                   const ObjectFacts *facts, HttpPart part, Scratch *memory) {
    HttpRequest request =
        facts->address ? (HttpRequest){url_encode_beyond_ascii(facts->address, memory), part,
                                       .ca_file = service->ca_file, .follows_redirects = true,
                                       .timeout_ms = service->timeout_ms}
                       : s3_request(service, path, encoded_key_of(path, memory), part, memory);
    request.etag = tag_is_strong(facts->tag) ? facts->tag : NULL;
    return request;
}

/* The parameters must stay sorted by name, because s3_sign() signs the URL as it stands. */
HttpRequest service_listing_request(const Service *service, const char *path,
                                    const char *start_after, const char *token, Scratch *memory) {
    const char *prefix = service_key_of(path);
    /* An Express bucket lists only whole directories. */
    if (is_express(path, memory)) {
        const char *slash = strrchr(prefix, '/');
        prefix = scratch_format(memory, "%.*s", slash ? (int)(slash + 1 - prefix) : 0, prefix);
        start_after = NULL;
    }
    const char *query = scratch_format(
        memory, "?%sdelimiter=%%2F&encoding-type=url&list-type=2&prefix=%s%s%s",
        token ? scratch_format(memory, "continuation-token=%s&", url_encode(token, false, memory))
              : "",
        url_encode(prefix, false, memory), start_after ? "&start-after=" : "",
        start_after ? url_encode(start_after, false, memory) : "");
    return s3_request(service, path, query, (HttpPart){PART_WHOLE, 0, LONGEST_LISTING_PAGE},
                      memory);
}

HttpRequest service_change_request(const Service *service, const char *method, const char *path,
                                   const char *query, Scratch *memory) {
    HttpRequest request = s3_request(
        service, path, scratch_format(memory, "%s%s", encoded_key_of(path, memory), query),
        (HttpPart){PART_WHOLE, 0, LONGEST_CHANGE_REPLY}, memory);
    request.method = method;
    return request;
}

uint64_t service_access_scope(const Service *service, const ObjectFacts *facts) {
    const char *const parts[] = {facts->address,
                                 service->endpoint,
                                 service->region,
                                 service->credentials.access_key_id,
                                 service->credentials.secret_access_key,
                                 service->credentials.session_token};
    uint64_t access_scope = aws_identity_is_set(&service->identity)
                                ? aws_identity_scope(&service->identity, service->credentials)
                                : 0;
    if (service->vended_scope)
        return service->vended_scope << 2 | 1;
    for (int i = 0; i < (facts->address ? 1 : COUNT_OF(parts)); i++)
        access_scope =
            hash_word(access_scope, parts[i] ? hash_of_bytes(bytes_of_string(parts[i])) : 0);
    /* An identity's scope has no secret in it, so no mapping's keys may be able to give the same.
     */
    return access_scope << 2 | (aws_identity_is_set(&service->identity) ? 2 : 3);
}

static bool has_code(const S3Error *error, const char *code) {
    return error->code && strcmp(error->code, code) == 0;
}

static Failure failure_of_s3(const Service *service, const HttpReply *reply, const S3Error *error) {
    bool is_about_keys = has_code(error, "ExpiredToken") || has_code(error, "InvalidToken") ||
                         has_code(error, "InvalidTokenId");
    if (has_code(error, "InvalidObjectState"))
        return FAIL_ARCHIVED;
    if (reply->status == 401 || reply->status == 403 || is_about_keys)
        return has_code(error, "RequestTimeTooSkewed") ? FAIL_CLOCK
               : service_renews_keys(service)          ? FAIL_BORROWED_KEYS
               : service->credentials.access_key_id    ? FAIL_CREDENTIALS
                                                       : FAIL_ANONYMOUS;
    if (reply->status / 100 == 3 || has_code(error, "AuthorizationHeaderMalformed") ||
        has_code(error, "InvalidRegion"))
        return FAIL_REGION;
    return reply->status == 404 ? FAIL_NO_OBJECT : FAIL_REMOTE;
}

static Failure failure_of_http(const HttpReply *reply) {
    if (reply->status == 401 || reply->status == 403)
        return FAIL_ADDRESS_DENIED;
    return reply->status == 404 || reply->status == 410 ? FAIL_NO_OBJECT : FAIL_REMOTE;
}

/* Keys that were revoked early must not fail the next query too. */
static const char *origin_of_refused_keys(const Service *service, Scratch *memory) {
    if (aws_identity_is_set(&service->identity))
        return aws_identity_distrust(&service->identity, service->credentials, memory);
    return service->vended_scope           ? "the catalog"
           : service->has_environment_keys ? "the environment"
                                           : "the user mapping";
}

static Failure failure_of_connection(HttpVerdict verdict) {
    switch (verdict) {
    case HTTP_UNREACHABLE:
        return FAIL_UNREACHABLE;
    case HTTP_NO_HANDSHAKE:
        return FAIL_HANDSHAKE;
    case HTTP_UNTRUSTED:
        return FAIL_CERTIFICATE;
    default:
        return FAIL_REMOTE;
    }
}

void service_fail(const Service *service, const char *action, const char *path,
                  const HttpReply *reply, Arena *arena) {
    Scratch memory = scratch_in(arena);
    bool is_s3 = url_scheme(path) == SCHEME_S3;
    const char *where =
        is_s3 ? scratch_format(&memory, ", at endpoint \"%s\"",
                               endpoint_for(service, bucket_of(path, &memory), &memory))
              : "";
    if (reply->verdict != HTTP_ANSWERED)
        host_fail(failure_of_connection(reply->verdict), place_of_file(NULL),
                  "could not %s \"%s\": %s%s", action, path, reply->problem, where);

    S3Error error = s3_xml_read_error((Bytes){reply->body, reply->size}, &memory);
    Failure failure = is_s3 ? failure_of_s3(service, reply, &error) : failure_of_http(reply);
    const char *region = error.region ? error.region : reply->bucket_region;
    if (is_s3 && (failure == FAIL_REGION || reply->status == 400) && *region &&
        strcmp(region, region_of(service)) != 0)
        host_fail(FAIL_REGION, place_of_file(NULL),
                  "could not %s \"%s\": its bucket is in region \"%s\", not \"%s\"", action, path,
                  region, region_of(service));
    if (failure == FAIL_CREDENTIALS || failure == FAIL_BORROWED_KEYS)
        where = scratch_format(&memory, "%s, with keys from %s", where,
                               origin_of_refused_keys(service, &memory));
    host_fail(failure, place_of_file(NULL), "could not %s \"%s\": HTTP status %d%s%s", action, path,
              reply->status, error.code ? scratch_format(&memory, " (%s)", error.code) : "", where);
}
