#include "lake/iceberg/history.h"

#include <errno.h>
#include <stdlib.h>

#include "base/calendar.h"

#define NO_SNAPSHOT (-1)

/* Some writers take an id for unsigned. It is kept as the signed number with the same bits. */
static bool parse_id(Bytes text, int64_t *id) {
    char digits[24] = "", *end;
    if (text.size == 0 || text.size >= sizeof digits)
        return false;
    memcpy(digits, text.data, text.size);
    errno = 0;
    *id = (int64_t)strtoull(digits, &end, 10);
    return !errno && !*end;
}

static int64_t id_in(const Tree *item, const char *key, TableMetadata metadata) {
    const Tree *member = tree_find(item, bytes_of_string(key));
    int64_t id;
    return member && member->kind == TREE_NUMERAL && parse_id(member->bytes, &id)
               ? id
               : tree_required(item, key, TREE_INTEGER, metadata.file)->integer;
}

static int64_t id_of(const Tree *item, TableMetadata metadata) {
    return id_in(item, "snapshot-id", metadata);
}

const Tree *metadata_item(TableMetadata metadata, const char *list, const char *key, int64_t id) {
    FOR_EACH_IN_TREE (item, tree_optional(metadata.tree, list, TREE_ARRAY, metadata.file))
        if (tree_find(item, bytes_of_string(key)) && id_in(item, key, metadata) == id)
            return item;
    return NULL;
}

static int64_t millis_of(const Tree *item, TableMetadata metadata) {
    return tree_required(item, "timestamp-ms", TREE_INTEGER, metadata.file)->integer;
}

static const Tree *ref_named(TableMetadata metadata, const char *name) {
    return tree_find(tree_optional(metadata.tree, "refs", TREE_OBJECT, metadata.file),
                     bytes_of_string(name));
}

static int64_t current_id(TableMetadata metadata) {
    const Tree *main = ref_named(metadata, "main");
    if (tree_find(metadata.tree, bytes_of_string("current-snapshot-id")))
        return id_in(metadata.tree, "current-snapshot-id", metadata);
    return main ? id_of(main, metadata) : NO_SNAPSHOT;
}

static int64_t id_at_time(TableMetadata metadata, int64_t micros) {
    const Tree *found = NULL;
    FOR_EACH_IN_TREE (entry,
                      tree_optional(metadata.tree, "snapshot-log", TREE_ARRAY, metadata.file))
        found = millis_of(entry, metadata) <= floor_divide(micros, 1000) ? entry : found;
    if (!found)
        host_fail(FAIL_NO_VERSION, place_of_file(metadata.file),
                  "no snapshot is as old as the option as_of");
    return id_of(found, metadata);
}

static int64_t id_in_option(TableMetadata metadata, const char *version) {
    int64_t id;
    if (!parse_id(bytes_of_string(version), &id))
        host_fail(FAIL_NO_VERSION, place_of_file(metadata.file), "there is no tag or branch \"%s\"",
                  version);
    return id;
}

/* The first version of the format may have just one schema, without an id. */
static const Tree *schema_of(TableMetadata metadata, const Tree *snapshot) {
    const char *file = metadata.file;
    int64_t id =
        tree_integer_or(snapshot, "schema-id",
                        tree_integer_or(metadata.tree, "current-schema-id", ABSENT, file), file);
    if (id == ABSENT || !tree_find(metadata.tree, bytes_of_string("schemas")))
        return tree_required(metadata.tree, "schema", TREE_OBJECT, file);
    return tree_expect(metadata_item(metadata, "schemas", "schema-id", id), TREE_OBJECT,
                       "the snapshot's schema", file);
}

ChosenSnapshot choose_snapshot(const TableRequest *request, TableMetadata metadata) {
    const char *version = request->version;
    const Tree *ref = version ? ref_named(metadata, version) : NULL;
    bool is_current = version ? strcmp(version, "main") == 0 : !request->has_time,
         is_branch = ref && bytes_are(tree_string_or_none(ref, "type", metadata.file), "branch");
    int64_t id = is_current ? current_id(metadata)
                 : ref      ? id_of(ref, metadata)
                 : version  ? id_in_option(metadata, version)
                            : id_at_time(metadata, request->time);
    const Tree *snapshot = metadata_item(metadata, "snapshots", "snapshot-id", id);
    if (!snapshot && !(is_current && id == NO_SNAPSHOT))
        host_fail(is_current ? FAIL_CORRUPT : FAIL_NO_VERSION, place_of_file(metadata.file),
                  "snapshot %lld has expired, or never existed", (long long)id);
    return (ChosenSnapshot){snapshot,
                            schema_of(metadata, is_current || is_branch ? NULL : snapshot)};
}

static int order_by_time(const void *a, const void *b) {
    return THREE_WAY(((const TableVersion *)a)->time, ((const TableVersion *)b)->time);
}

void list_snapshots(const TableRequest *request, ByteBuffer *versions) {
    TableMetadata metadata = table_metadata_of(request, locate_metadata(request));
    const Tree *refs = tree_optional(metadata.tree, "refs", TREE_OBJECT, metadata.file);
    FOR_EACH_IN_TREE (snapshot,
                      tree_optional(metadata.tree, "snapshots", TREE_ARRAY, metadata.file)) {
        ByteBuffer names = buffer_in(request->memory->arena);
        TableVersion version = {id_of(snapshot, metadata)};
        host_poll();
        if (__builtin_mul_overflow(millis_of(snapshot, metadata), 1000, &version.time))
            host_fail(FAIL_CORRUPT, place_of_file(metadata.file),
                      "a snapshot's time is out of range");
        FOR_EACH_IN_TREE (ref, refs)
            if (id_of(ref, metadata) == version.id)
                *BUFFER_PUSH(&names, Bytes) = ref->name;
        version.operation =
            tree_string_or_none(tree_optional(snapshot, "summary", TREE_OBJECT, metadata.file),
                                "operation", metadata.file);
        version.is_current = version.id == current_id(metadata);
        version.names = BUFFER_ITEMS(&names, Bytes);
        version.name_count = (int)BUFFER_COUNT(&names, Bytes);
        *BUFFER_PUSH(versions, TableVersion) = version;
    }
    if (versions->size > 0)
        qsort(versions->data, BUFFER_COUNT(versions, TableVersion), sizeof(TableVersion),
              order_by_time);
}
