#include "storage/http/s3_signature.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define ALGORITHM "AWS4-HMAC-SHA256"
#define MOST_TEXTS 18

typedef struct Digest {
    uint8_t bytes[SHA256_DIGEST_LENGTH];
} Digest;

/*
 * Owns the strings that are built for one signature. After a failure the work goes on with empty
 * values, so that s3_sign() needs to check `has_failed` only once.
 */
typedef struct Signer {
    char *texts[MOST_TEXTS];
    int text_count;
    bool has_failed;
} Signer;

/* Formats a string, which lasts until release_texts(). */
__attribute__((format(printf, 2, 3))) static const char *text_of(Signer *signer, const char *format,
                                                                 ...) {
    va_list arguments;
    va_start(arguments, format);
    signer->has_failed |= signer->text_count == MOST_TEXTS ||
                          vasprintf(&signer->texts[signer->text_count], format, arguments) < 0;
    va_end(arguments);
    return signer->has_failed ? "" : signer->texts[signer->text_count++];
}

static void release_texts(Signer *signer) {
    while (signer->text_count > 0)
        free(signer->texts[--signer->text_count]);
}

static const char *hex_of(Signer *signer, Digest digest) {
    static const char digits[] = "0123456789abcdef";
    char hex[2 * sizeof digest.bytes];
    for (size_t i = 0; i < sizeof hex; i++)
        hex[i] = digits[digest.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return text_of(signer, "%.*s", (int)sizeof hex, hex);
}

static Digest hash_of(Signer *signer, Bytes bytes) {
    Digest digest = {0};
    signer->has_failed |= !SHA256(bytes.data, bytes.size, digest.bytes);
    return digest;
}

static Digest keyed_hash_of(Signer *signer, Bytes key, Bytes text) {
    Digest digest = {0};
    signer->has_failed |=
        !HMAC(EVP_sha256(), key.data, (int)key.size, text.data, text.size, digest.bytes, NULL);
    return digest;
}

/*
 * Derives the signing key by hashing the secret with each part of the scope (date, region, service
 * and terminator) in turn, and signs the text with that key.
 */
static Digest signature_of(Signer *signer, const char *secret, const char *scope,
                           const char *text) {
    Bytes key = bytes_of_string(text_of(signer, "AWS4%s", secret));
    Digest narrowed;
    while (*scope) {
        size_t size = strcspn(scope, "/");
        narrowed = keyed_hash_of(signer, key, (Bytes){(const uint8_t *)scope, size});
        key = (Bytes){narrowed.bytes, sizeof narrowed.bytes};
        scope += size + (scope[size] == '/');
    }
    return keyed_hash_of(signer, key, bytes_of_string(text));
}

/* Returns the Host header. A default port is left out, since a proxy would drop it. */
static const char *host_of(Signer *signer, const char *url) {
    const char *host = strstr(url, "://") + 3,
               *usual_port = strncmp(url, "https:", 6) == 0 ? ":443" : ":80";
    size_t size = strcspn(host, "/"), port_size = strlen(usual_port);
    if (size > port_size && memcmp(host + size - port_size, usual_port, port_size) == 0)
        size -= port_size;
    return text_of(signer, "%.*s", (int)size, host);
}

/* A server drops the spaces around a header's value before it checks the signature. */
static const char *trimmed(Signer *signer, const char *value) {
    value += strspn(value, " ");
    size_t size = strlen(value);
    while (size > 0 && value[size - 1] == ' ')
        size--;
    return text_of(signer, "%.*s", (int)size, value);
}

bool s3_sign(const HttpRequest *request, const char *range, time_t now, HeaderSink sink,
             void *context) {
    struct tm utc;
    char moment[sizeof "20130524T000000Z"];
    if (!gmtime_r(&now, &utc) || !strftime(moment, sizeof moment, "%Y%m%dT%H%M%SZ", &utc))
        return false;

    Signer signer = {0};
    const Credentials *keys = &request->credentials;
    const char *token = keys->session_token ? trimmed(&signer, keys->session_token) : NULL,
               *host = host_of(&signer, request->url),
               *path = strchr(strstr(request->url, "://") + 3, '/');
    int path_size = (int)strcspn(path, "?");
    const char *query = path + path_size + (path[path_size] == '?');
    const char *body_hash = hex_of(&signer, hash_of(&signer, request->body));

    /* The names and the lines list the same headers, in alphabetical order. */
    bool pays = request->pays_for_request;
    const char *names =
        text_of(&signer, "host;%sx-amz-content-sha256;x-amz-date%s%s", range ? "range;" : "",
                pays ? ";x-amz-request-payer" : "", token ? ";x-amz-security-token" : "");
    const char *lines = text_of(&signer, "host:%s\n%sx-amz-content-sha256:%s\nx-amz-date:%s\n%s%s",
                                host, range ? text_of(&signer, "range:%s\n", range) : "", body_hash,
                                moment, pays ? "x-amz-request-payer:requester\n" : "",
                                token ? text_of(&signer, "x-amz-security-token:%s\n", token) : "");
    const char *canonical_request =
        text_of(&signer, "%s\n%.*s\n%s\n%s\n%s\n%s", request->method ? request->method : "GET",
                path_size, path, query, lines, names, body_hash);

    const char *scope = text_of(&signer, "%.8s/%s/%s/aws4_request", moment, request->region,
                                request->signed_service ? request->signed_service : "s3");
    const char *signed_text =
        text_of(&signer, ALGORITHM "\n%s\n%s\n%s", moment, scope,
                hex_of(&signer, hash_of(&signer, bytes_of_string(canonical_request))));
    const char *authorization = text_of(
        &signer, ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s", keys->access_key_id,
        scope, names,
        hex_of(&signer, signature_of(&signer, keys->secret_access_key, scope, signed_text)));

    bool is_signed = !signer.has_failed && sink(context, "Host", host) &&
                     sink(context, "x-amz-content-sha256", body_hash) &&
                     sink(context, "x-amz-date", moment) &&
                     (!pays || sink(context, "x-amz-request-payer", "requester")) &&
                     (!token || sink(context, "x-amz-security-token", token)) &&
                     sink(context, "Authorization", authorization);
    release_texts(&signer);
    return is_signed;
}
