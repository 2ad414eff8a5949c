#include "storage/listing/path_values.h"

#include "base/letter_case.h"

static Bytes span_of(const char *from, const char *to) {
    return (Bytes){(const uint8_t *)from, (size_t)(to - from)};
}

static void add_value(PathValues *values, Bytes name, Bytes text) {
    values->values[values->count++] = (PathValue){name, text};
}

/* Percent escapes are decoded. A plus sign is not a space, since some writers do not escape it. */
static void add_hive_values(PathValues *values, const char *path, Scratch *memory) {
    for (const char *end; (end = strchr(path, '/')); path = end + 1) {
        const char *equals = memchr(path, '=', (size_t)(end - path));
        if (!equals || equals == path)
            continue;
        Bytes text = url_decode(span_of(equals + 1, end), false, memory);
        add_value(values, url_decode(span_of(path, equals), false, memory), text);
        values->values[values->count - 1].is_surely_text =
            equals[1] == '%' && text.size > 0 && text.data[0] && strchr("Nn_", text.data[0]);
    }
}

/*
 * Matches the start of `path` against the pattern, and returns whether it fits. A {name} or a *
 * takes everything up to the pattern's next character, or to the next slash.
 */
static bool add_pattern_values(PathValues *values, const char *path, const char *pattern,
                               Scratch *memory) {
    while (*pattern && *path) {
        if (*pattern != '{' && *pattern != '*') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        const char *close = *pattern == '*' ? pattern : strchr(pattern, '}');
        const char stops[] = {'/', close[1], '\0'}, *end = path + strcspn(path, stops);
        if (*pattern == '{')
            add_value(values, scratch_copy(memory, span_of(pattern + 1, close)),
                      scratch_copy(memory, span_of(path, end)));
        pattern = close + 1;
        path = end;
    }
    return !*pattern;
}

PathValues path_values_of(const ListedPath *listed, bool is_hive, const char *pattern,
                          Scratch *memory) {
    /* Each value needs three characters of the pattern, as in {a}, or an equals sign. */
    size_t most = pattern ? strlen(pattern) / 3 : 0;
    for (const char *at = listed->path + listed->below_table; (at = strchr(at, '=')); at++)
        most++;

    PathValues values = {SCRATCH_ARRAY(memory, PathValue, most), 0, true};
    if (pattern)
        values.fits_pattern =
            add_pattern_values(&values, listed->path + listed->below_root, pattern, memory);
    if (is_hive)
        add_hive_values(&values, listed->path + listed->below_table, memory);
    return values;
}

void path_values_mark_nulls(PathValues *values, PathList null_names) {
    for (PathValue *value = values->values; value < values->values + values->count; value++)
        for (int i = 0; i < null_names.count; i++)
            if (!value->is_surely_text &&
                bytes_equal(value->text, bytes_of_string(null_names.paths[i])))
                value->text = (Bytes){0};
}

const PathValue *path_values_find(const PathValues *values, Bytes name) {
    const PathValue *found = NULL;
    for (const PathValue *value = values->values; value < values->values + values->count; value++) {
        if (bytes_equal(value->name, name))
            return value;
        if (!found && caseless_equal(value->name, name))
            found = value;
    }
    return found;
}

bool path_pattern_is_valid(const char *pattern) {
    bool has_name = false;
    for (const char *at = pattern; (at = strpbrk(at, "{}")); at++) {
        size_t size = strcspn(at + 1, "{}/");
        if (*at == '}' || size == 0 || at[size + 1] != '}' || at[size + 2] == '{')
            return false;
        at += size + 1;
        has_name = true;
    }
    return has_name && pattern[0] != '/';
}
