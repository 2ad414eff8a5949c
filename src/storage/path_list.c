#include "storage/path_list.h"

bool path_list_split(const char *value, Scratch *memory, PathList *list) {
    size_t size = strlen(value);
    char *out = scratch_alloc(memory, size + 1), *start = out;
    bool is_quoted = false;
    *list = (PathList){SCRATCH_ARRAY(memory, const char *, size / 2 + 1), 0};

    for (size_t i = 0; i <= size; i++) {
        char c = value[i];
        if (c == '"') {
            is_quoted = !is_quoted;
        } else if (c != '\0' && (is_quoted || !strchr(" \t\r\n", c))) {
            *out++ = c;
        } else if (out > start) {
            *out++ = '\0';
            list->paths[list->count++] = start;
            start = out;
        }
    }
    return !is_quoted;
}

bool path_is_url(const char *path) {
    size_t scheme = strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+");
    return scheme > 0 && strncmp(path + scheme, "://", 3) == 0;
}
