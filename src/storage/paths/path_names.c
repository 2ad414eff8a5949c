#include "storage/paths/path_names.h"

#include <fnmatch.h>
#include <locale.h>

const char *path_join(const char *directory, const char *name, Scratch *memory) {
    size_t size = strlen(directory);
    char *path = scratch_alloc(memory, size + strlen(name) + 2), *end = stpcpy(path, directory);
    if (size > 0 && directory[size - 1] != '/')
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

bool name_ends_with(const char *name, const char *suffix) {
    return bytes_end_with(bytes_of_string(name), bytes_of_string(suffix));
}

bool name_is_bookkeeping(const char *name) {
    static const char *const suffixes[] = {".crc",    ".md5",    ".sha1",
                                           ".sha256", ".sha512", "_$folder$"};
    /* A name like _key=value is a partition, although it starts with an underscore. */
    if (name[0] == '.' || (name[0] == '_' && !strchr(name, '=')))
        return true;
    if (name_ends_with(name, ".parquet"))
        return false;
    for (int i = 0; i < COUNT_OF(suffixes); i++)
        if (name_ends_with(name, suffixes[i]))
            return true;
    return false;
}

bool name_matches(const char *glob, const char *name, bool is_utf8) {
    /* On a system without this locale it stays null, and uselocale() then changes nothing. */
    static locale_t utf8;
    if (is_utf8 && !utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(is_utf8 ? utf8 : (locale_t)0);
    bool matches = fnmatch(glob, name, 0) == 0;
    uselocale(before);
    return matches;
}
