#include "lake/iceberg/metadata_file.h"

#include <errno.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/trees/json.h"
#include "lake/documents/streams.h"
#include "storage/paths/path_names.h"

#define NEWEST_FORMAT_VERSION 3
#define MOST_COMPARED_FILES 8

typedef struct Candidate {
    const DirectoryEntry *entry;
    int64_t number;  /* ABSENT if the name starts with none */
    bool is_renamed; /* its name is vN */
} Candidate;

typedef struct Candidates {
    const TableRequest *request;
    const char *directory;
    Candidate *files; /* in descending order of numbers */
    int count;
    const DirectoryEntry *hint;
} Candidates;

typedef struct Choice {
    ListedPath file;
    /* After a guess, these are other files that must be of the same table. */
    ListedPath others[MOST_COMPARED_FILES];
    int other_count;
} Choice;

bool is_metadata_file_name(const char *name) {
    return name_ends_with(name, ".metadata.json") || name_ends_with(name, ".metadata.json.gz");
}

static Candidate candidate_of(const DirectoryEntry *entry) {
    const char *digits = entry->name + (entry->name[0] == 'v');
    size_t count = strspn(digits, "0123456789");
    errno = 0;
    int64_t number = strtoll(digits, NULL, 10);
    bool has_number = count > 0 && !errno;
    return (Candidate){entry, has_number ? number : ABSENT,
                       has_number && digits > entry->name && digits[count] == '.'};
}

static int order_by_number(const void *a, const void *b) {
    const Candidate *x = a, *y = b;
    return x->number != y->number ? THREE_WAY(y->number, x->number) : THREE_WAY(x->entry, y->entry);
}

static Candidates candidates_of(const TableRequest *request) {
    const char *path = path_join(request->paths.root, "metadata/", request->memory);
    Directory directory = url_is_in_bucket(path)
                              ? store_directory(request->store, path, "", request->memory)
                              : store_optional_directory(request->store, path, request->memory);
    Candidates all = {request, path, SCRATCH_ARRAY(request->memory, Candidate, directory.count)};
    for (const DirectoryEntry *entry = directory.entries;
         entry && entry < directory.entries + directory.count; entry++) {
        if (strcmp(entry->name, "version-hint.text") == 0)
            all.hint = entry;
        if (is_metadata_file_name(entry->name) && !name_is_bookkeeping(entry->name))
            all.files[all.count++] = candidate_of(entry);
    }
    if (all.count == 0)
        host_fail(FAIL_NOT_A_TABLE, place_of_file(NULL),
                  "there is no Iceberg metadata file in \"%s\"", path);
    qsort(all.files, (size_t)all.count, sizeof *all.files, order_by_number);
    return all;
}

static ListedPath path_of(const Candidates *all, const DirectoryEntry *entry) {
    ListedPath listed = listed_file(path_join(all->directory, entry->name, all->request->memory));
    listed.object = entry->object;
    return listed;
}

static bool has_twin(const Candidates *all, int index) {
    return index + 1 < all->count && all->files[index + 1].number == all->files[index].number;
}

static int without_twin(const Candidates *all, int index) {
    if (has_twin(all, index))
        host_fail(FAIL_NO_METADATA, place_of_file(NULL),
                  "either of \"%s\" and \"%s\" in \"%s\" could be the current metadata file",
                  all->files[index].entry->name, all->files[index + 1].entry->name, all->directory);
    return index;
}

/* The hint holds a number, or a name with or without its suffix. Returns ABSENT if no file has
 * that. */
static int hinted_file(const Candidates *all) {
    const TableRequest *request = all->request;
    ListedPath listed = path_of(all, all->hint);
    Bytes bytes = metadata_file_read(request->store, &listed, request->memory->arena);
    char *hint = (char *)scratch_copy(request->memory, bytes).data;
    hint += strspn(hint, " \t\r\n\xef\xbb\xbf");
    size_t size = strcspn(hint, " \t\r\n");
    bool is_number = strspn(hint, "0123456789") == size;
    for (int i = 0; size > 0 && i < all->count; i++) {
        const char *name = all->files[i].entry->name;
        if (is_number && all->files[i].number == strtoll(hint, NULL, 10))
            return without_twin(all, i);
        if (strncmp(name, hint, size) == 0 && (!name[size] || name[size] == '.'))
            return i;
    }
    return ABSENT;
}

/* Returns the file that is current without a guess, or ABSENT. */
static int certain_file(const Candidates *all) {
    bool all_are_renamed = true;
    for (int i = 0; i < all->count; i++)
        all_are_renamed &= all->files[i].is_renamed;
    int hinted = all_are_renamed ? 0 : all->hint ? hinted_file(all) : ABSENT;
    if (hinted == ABSENT || !all->files[hinted].is_renamed)
        return hinted;
    /* The hint may lag. And a table may have moved into a catalog, which does not keep it up. */
    return all->files->is_renamed ? without_twin(all, 0) : ABSENT;
}

static void guess_file(const Candidates *all, Choice *choice) {
    if (!all->request->guesses_version)
        host_fail(FAIL_NO_METADATA, place_of_file(NULL),
                  "nothing says which metadata file in \"%s\" is current", all->directory);
    choice->file = path_of(all, all->files[without_twin(all, 0)].entry);
    /* A second table in the same directory shows in a number that is used twice, or at either end.
     */
    for (int i = 1; i < all->count && choice->other_count < MOST_COMPARED_FILES; i++)
        if (i == 1 || i + 1 == all->count || has_twin(all, i) || has_twin(all, i - 1))
            choice->others[choice->other_count++] = path_of(all, all->files[i].entry);
}

Located locate_metadata(const TableRequest *request) {
    if (request->metadata)
        return (Located){request->metadata_hash};
    Choice *choice = scratch_alloc_zeroed(request->memory, sizeof *choice);
    if (request->metadata_file) {
        choice->file = listed_file(request->metadata_file);
    } else {
        Candidates all = candidates_of(request);
        int certain = certain_file(&all);
        if (certain == ABSENT)
            guess_file(&all, choice);
        else
            choice->file = path_of(&all, all.files[certain].entry);
    }
    uint64_t signature = hash_word(hash_of_bytes(bytes_of_string(choice->file.path)),
                                   store_file_version(request->store, &choice->file));
    for (int i = 0; i < choice->other_count; i++)
        signature = hash_word(signature, hash_of_bytes(bytes_of_string(choice->others[i].path)));
    return (Located){signature, choice};
}

static const Tree *read_metadata(const TableRequest *request, const ListedPath *file) {
    Arena *arena = request->memory->arena;
    Bytes text = metadata_file_read(request->store, file, arena);
    ByteBuffer expanded = buffer_in(arena);
    if (bytes_start_with(text, bytes_of_string("\x1f\x8b")))
        text = stream_expand(STREAM_GZIP, text, &expanded, file->path);
    return json_parse(text, "Iceberg metadata", file->path, request->memory);
}

TableMetadata table_metadata_of(const TableRequest *request, Located located) {
    const Choice *choice = located.own;
    TableMetadata metadata =
        choice ? (TableMetadata){read_metadata(request, &choice->file), choice->file.path}
               : (TableMetadata){request->metadata, request->metadata_file};
    int64_t version =
        tree_required(metadata.tree, "format-version", TREE_INTEGER, metadata.file)->integer;
    if (version < 1 || version > NEWEST_FORMAT_VERSION)
        host_fail(FAIL_UNSUPPORTED, place_of_file(metadata.file),
                  "cannot read Iceberg's format version %lld", (long long)version);
    for (int i = 0; choice && i < choice->other_count; i++) {
        const ListedPath *other = &choice->others[i];
        Bytes uuid = tree_string_or_none(read_metadata(request, other), "table-uuid", other->path);
        if (uuid.data &&
            !bytes_equal(uuid, tree_string_or_none(metadata.tree, "table-uuid", metadata.file)))
            host_fail(FAIL_NO_METADATA, place_of_file(NULL),
                      "\"%s\" and \"%s\" are of different tables", metadata.file, other->path);
    }
    return metadata;
}
