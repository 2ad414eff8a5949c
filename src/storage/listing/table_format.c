#include "storage/listing/table_format.h"

#include "storage/local/local_directory.h"
#include "storage/paths/path_names.h"

/* The subdirectory that marks each format. */
static const struct {
    const char *format, *directory;
    const char *sign; /* text that some name in the directory must contain, or NULL */
} MARKS[] = {
    {"Delta Lake", "_delta_log"}, {"Hudi", ".hoodie"}, {"Iceberg", "metadata", ".metadata.json"}};

bool table_format_may_be_marked_by(const char *name) {
    for (int i = 0; i < COUNT_OF(MARKS); i++)
        if (strcmp(name, MARKS[i].directory) == 0)
            return true;
    return false;
}

static bool has_mark(Store *store, const char *path, const char *sign, Scratch *memory) {
    if (!sign && url_scheme(path) == SCHEME_LOCAL)
        return local_path_kind(path) == PATH_DIRECTORY;
    Directory directory = store_optional_directory(store, path, memory);
    for (size_t i = 0; i < directory.count; i++)
        if (!sign || strstr(directory.entries[i].name, sign))
            return true;
    return false;
}

static void announce_marks(Store *store, const char *directory, Scratch *memory) {
    for (int i = 0; i < COUNT_OF(MARKS); i++)
        store_announce_directory(store, path_join(directory, MARKS[i].directory, memory), "");
}

const char *table_format_of(Store *store, const char *directory, Scratch *memory) {
    announce_marks(store, directory, memory);
    for (int i = 0; i < COUNT_OF(MARKS); i++)
        if (has_mark(store, path_join(directory, MARKS[i].directory, memory), MARKS[i].sign,
                     memory))
            return MARKS[i].format;
    return NULL;
}

void table_format_refuse(Store *store, const char *directory, Scratch *memory) {
    const char *format = table_format_of(store, directory, memory);
    if (format)
        host_fail(FAIL_UNSUPPORTED, place_of_file(NULL),
                  "\"%s\" is %s %s table, whose files may hold deleted rows", directory,
                  format[0] == 'I' ? "an" : "a", format);
}

static void visit_above(Store *store, const char *directory, Scratch *memory,
                        void (*visit)(Store *, const char *, Scratch *)) {
    Bytes path = bytes_of_string(directory);
    size_t top = url_is_in_bucket(directory) ? path.size - strlen(service_key_of(directory)) : 0;
    while (path.size > top) {
        while (path.size > top && path.data[path.size - 1] == '/')
            path.size--;
        size_t end = path.size;
        while (path.size > top && path.data[path.size - 1] != '/')
            path.size--;
        Bytes name = {path.data + path.size, end - path.size};
        if (!memchr(name.data, '=', name.size) && !bytes_equal(name, bytes_of_string("data")))
            return;
        visit(store, (const char *)scratch_copy(memory, path).data, memory);
    }
}

void table_format_refuse_above(Store *store, const char *directory, Scratch *memory) {
    visit_above(store, directory, memory, table_format_refuse);
}

void table_format_announce_above(Store *store, const char *directory, Scratch *memory) {
    visit_above(store, directory, memory, announce_marks);
}
