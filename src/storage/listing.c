#include "storage/listing.h"

#include <errno.h>
#include <fnmatch.h>

#include "storage/directory.h"

#define WILDCARDS "*?["
#define MOST_SEGMENTS 62
#define DEEPEST_TREE 64

/*
 * A glob runs as a set of states, so that each directory is read once and no file is listed twice.
 * Bit i means that segment i is to match next; the bit after the last means "take everything".
 */
typedef struct Walk {
    Listing *listing;
    const char *segments[MOST_SEGMENTS];
    int segment_count;
    int below_table, below_root;
    bool has_matched;
} Walk;

static bool is_any_depth(const Walk *walk, int state) {
    return state < walk->segment_count && strcmp(walk->segments[state], "**") == 0;
}

static uint64_t with_skippable_segments(const Walk *walk, uint64_t states) {
    for (int state = 0; state < walk->segment_count; state++)
        if ((states >> state & 1) && is_any_depth(walk, state))
            states |= (uint64_t)2 << state;
    return states;
}

static uint64_t states_after(const Walk *walk, uint64_t states, const char *name) {
    bool is_data = !name_is_bookkeeping(name);
    uint64_t next = 0;
    for (int state = 0; state <= walk->segment_count; state++) {
        if (!(states >> state & 1))
            continue;
        if (state == walk->segment_count || is_any_depth(walk, state)) {
            next |= (uint64_t)is_data << state;
            continue;
        }
        /* A wildcard passes over bookkeeping, unless the pattern spells out its first character. */
        const char *segment = walk->segments[state];
        bool is_meant = is_data || (segment[0] == name[0] && (name[0] == '_' || name[0] == '.'));
        if (strcmp(segment, name) == 0 || (is_meant && fnmatch(segment, name, 0) == 0))
            next |= (uint64_t)2 << state;
    }
    return with_skippable_segments(walk, next);
}

static void refuse_table_format(const char *directory, Scratch *memory) {
    const char *format = directory_table_format(directory, memory);
    if (format)
        host_fail(FAIL_UNSUPPORTED, place_of_file(NULL),
                  "\"%s\" is %s %s table, whose files may hold deleted rows", directory,
                  format[0] == 'I' ? "an" : "a", format);
}

/* A partition, or Iceberg's data directory, belongs to the table above it. */
static void refuse_enclosing_table_format(const char *root, Scratch *memory) {
    Bytes path = bytes_of_string(root);
    while (path.size > 0) {
        while (path.size > 0 && path.data[path.size - 1] == '/')
            path.size--;
        size_t end = path.size;
        while (path.size > 0 && path.data[path.size - 1] != '/')
            path.size--;
        Bytes name = {path.data + path.size, end - path.size};
        if (!memchr(name.data, '=', name.size) && !bytes_equal(name, bytes_of_string("data")))
            return;
        refuse_table_format((const char *)scratch_copy(memory, path).data, memory);
    }
}

static bool may_mark_table_format(const char *name) {
    return strcmp(name, "_delta_log") == 0 || strcmp(name, ".hoodie") == 0 ||
           strcmp(name, "metadata") == 0;
}

static ListedPath listed(const Walk *walk, const char *path) {
    return (ListedPath){path, walk->below_table, walk->below_root};
}

/* Decides what becomes of each entry: 0 to leave it out, else its states. Counts the
 * subdirectories. */
static uint64_t *choose_entries(Walk *walk, const char *path, Directory directory, uint64_t states,
                                Scratch *memory, int *subdirectories) {
    Listing *listing = walk->listing;
    uint64_t *chosen = SCRATCH_ARRAY(memory, uint64_t, directory.count);
    for (size_t i = 0; i < directory.count; i++) {
        const DirectoryEntry *entry = &directory.entries[i];
        host_poll();
        if (may_mark_table_format(entry->name))
            refuse_table_format(path, memory);
        chosen[i] = states_after(walk, states, entry->name);
        if (entry->kind == PATH_FILE) {
            chosen[i] &= (uint64_t)1 << walk->segment_count;
        } else if (chosen[i] && listing->may_match) {
            ListedPath below =
                listed(walk, path_join(path_join(path, entry->name, memory), "", memory));
            if (!listing->may_match(listing->context, &below)) {
                chosen[i] = 0;
                listing->directories_pruned++;
                walk->has_matched = true;
            }
        }
        *subdirectories += chosen[i] && entry->kind == PATH_DIRECTORY;
    }
    return chosen;
}

static void walk_directory(Walk *walk, const char *path, uint64_t states, double share, int depth) {
    Listing *listing = walk->listing;
    if (depth > DEEPEST_TREE)
        host_fail(FAIL_LIMIT, place_of_file(NULL), "directory \"%s\" is nested more than %d deep",
                  path, DEEPEST_TREE);
    walk->has_matched |= states >> walk->segment_count;
    if (listing->directory_limit && listing->directories_read >= listing->directory_limit &&
        listing->files.size > 0) {
        listing->unread_share += share;
        walk->has_matched = true;
        return;
    }

    Scratch memory = scratch_in(listing->memory->arena);
    Directory directory = directory_read(path, &memory);
    int subdirectories = 0;
    const uint64_t *chosen =
        choose_entries(walk, path, directory, states, &memory, &subdirectories);
    listing->directories_read++;
    for (size_t i = 0; i < directory.count; i++) {
        const DirectoryEntry *entry = &directory.entries[i];
        if (chosen[i] && entry->kind == PATH_DIRECTORY) {
            walk_directory(walk, path_join(path, entry->name, &memory), chosen[i],
                           share / subdirectories, depth + 1);
        } else if (chosen[i]) {
            *BUFFER_PUSH(&listing->files, ListedPath) =
                listed(walk, path_join(path, entry->name, listing->memory));
            walk->has_matched = true;
        }
    }
    scratch_release(&memory);
}

/* One named path: its fixed directory, with a slash at the end, and what follows. */
typedef struct Root {
    const char *path;
    PathKind kind;
    const char *directory;
} Root;

static Root root_of(const char *path, bool is_literal, Scratch *memory) {
    if (path_is_url(path))
        host_fail(FAIL_UNSUPPORTED, place_of_file(NULL),
                  "cannot read \"%s\": only local paths are supported", path);
    Root root = {path, path_kind(path)};
    if (root.kind == PATH_MISSING && (is_literal || !strpbrk(path, WILDCARDS))) {
        errno = ENOENT;
        host_fail(FAIL_SYSTEM, place_of_file(path), "could not open");
    }
    size_t size = root.kind == PATH_MISSING ? strcspn(path, WILDCARDS) : strlen(path);
    while (root.kind != PATH_DIRECTORY && size > 0 && path[size - 1] != '/')
        size--;
    root.directory = path_join(
        (const char *)scratch_copy(memory, (Bytes){(const uint8_t *)path, size}).data, "", memory);
    return root;
}

static void add_root(Listing *listing, const Root *root, int below_table, double share) {
    Walk walk = {listing, .below_table = below_table, .below_root = (int)strlen(root->directory)};
    if (root->kind == PATH_FILE) {
        *BUFFER_PUSH(&listing->files, ListedPath) = listed(&walk, root->path);
        return;
    }
    char *pattern =
        (char *)scratch_copy(
            listing->memory,
            bytes_of_string(root->kind == PATH_MISSING ? root->path + walk.below_root : ""))
            .data;
    char *rest = NULL;
    for (const char *segment = strtok_r(pattern, "/", &rest); segment;
         segment = strtok_r(NULL, "/", &rest)) {
        if (walk.segment_count == MOST_SEGMENTS)
            host_fail(FAIL_LIMIT, place_of_file(NULL), "pattern \"%s\" has too many parts",
                      root->path);
        walk.segments[walk.segment_count++] = segment;
    }
    if (!*root->directory || path_kind(root->directory) == PATH_DIRECTORY) {
        refuse_enclosing_table_format(root->directory, listing->memory);
        walk_directory(&walk, root->directory, with_skippable_segments(&walk, 1), share, 0);
    }
    if (!walk.has_matched)
        host_fail(FAIL_NO_MATCH, place_of_file(NULL), "no file matches \"%s\"", root->path);
}

static void add_paths(Listing *listing, PathList paths, bool are_literal) {
    Root *roots = SCRATCH_ARRAY(listing->memory, Root, paths.count);
    int shared = 0;
    for (int i = 0; i < paths.count; i++) {
        host_poll();
        roots[i] = root_of(paths.paths[i], are_literal, listing->memory);
        int same = 0;
        while (roots[i].directory[same] && roots[i].directory[same] == roots[0].directory[same])
            same++;
        while (same > 0 && roots[0].directory[same - 1] != '/')
            same--;
        shared = i == 0 ? same : LESSER(shared, same);
    }
    for (int i = 0; i < paths.count; i++)
        add_root(listing, &roots[i], shared, 1.0 / paths.count);
}

void listing_add_option(Listing *listing, const char *value) {
    PathList paths = {&value, 1};
    bool is_one_path = !strpbrk(value, " \t\r\n\"") || path_kind(value) != PATH_MISSING;
    if (!is_one_path && (!path_list_split(value, listing->memory, &paths) || paths.count == 0))
        host_fail(FAIL_BAD_PATH, place_of_file(NULL),
                  "filename \"%s\" names no path, or has an unmatched double quote", value);
    add_paths(listing, paths, false);
}

void listing_add_literals(Listing *listing, PathList paths) {
    add_paths(listing, paths, true);
}
