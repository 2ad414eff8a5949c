#include "pg/table/omissions.h"

#include "base/hash.h"
#include "parquet/format/enums.h"

#define MOST_REMEMBERED (1 << 20)

static uint64 key_of(const char *path, int64 row, int column) {
    return hash_word(hash_word(hash_of_bytes(bytes_of_string(path)), (uint64)row), (uint64)column);
}

bool omissions_add(Omissions *omissions, const char *path, int64 row, int column) {
    uint64 key = key_of(path, row, column);
    bool was_seen;
    if (!omissions->seen) {
        HASHCTL control = {
            .keysize = sizeof key, .entrysize = sizeof key, .hcxt = omissions->context};
        omissions->seen = hash_create("parquet_fdw omissions", 64, &control,
                                      HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
    }
    hash_search(omissions->seen, &key,
                hash_get_num_entries(omissions->seen) < MOST_REMEMBERED ? HASH_ENTER : HASH_FIND,
                &was_seen);
    return !was_seen;
}

bool omissions_have_file(const Omissions *omissions, const char *path) {
    if (!omissions->seen)
        return false;
    uint64 key = key_of(path, ABSENT, ABSENT);
    return hash_search(omissions->seen, &key, HASH_FIND, NULL) != NULL;
}
