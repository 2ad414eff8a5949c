/*
 * base/host.h for tests. Every allocation is its own malloc(), so that the sanitizers see its ends.
 */
#include <fcntl.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"

/* An allocation, or something to do when its arena is released. */
typedef struct Item {
    struct Item *previous, *next;
    void (*release)(void *);
    void *argument;
} Item;

struct Arena {
    Item items;
    Item *in_parent;
};

jmp_buf *failure_target;
char failure_message[256];
int polls_before_cancel;

static void *checked(void *allocation) {
    if (!allocation)
        abort();
    return allocation;
}

static void *link_in(Item *item) {
    item->previous->next = item->next->previous = item;
    return item + 1;
}

void *arena_alloc(Arena *arena, size_t size) {
    Item *item = checked(malloc(sizeof *item + size));
    *item = (Item){&arena->items, arena->items.next};
    return link_in(item);
}

void *arena_alloc_zeroed(Arena *arena, size_t size) {
    return memset(arena_alloc(arena, size), 0, size);
}

void *arena_resize(void *allocation, size_t size) {
    return link_in(checked(realloc((Item *)allocation - 1, sizeof(Item) + size)));
}

void arena_free(void *allocation) {
    Item *item = (Item *)allocation - 1;
    item->previous->next = item->next;
    item->next->previous = item->previous;
    free(item);
}

void arena_on_release(Arena *arena, void (*release)(void *), void *argument) {
    Item *item = (Item *)arena_alloc(arena, 0) - 1;
    item->release = release;
    item->argument = argument;
}

/* As in the server: children go first, then handles, and memory last. */
static void release_arena(void *argument) {
    Arena *arena = argument;
    for (int are_children = 1; are_children >= 0; are_children--)
        for (Item *item = arena->items.next; item != &arena->items; item = item->next)
            if (item->release && (item->release == release_arena) == are_children)
                item->release(item->argument);
    for (Item *item = arena->items.next, *next; item != &arena->items; item = next) {
        next = item->next;
        free(item);
    }
    free(arena);
}

Arena *arena_create(Arena *parent, const char *name) {
    Arena *arena = checked(malloc(sizeof *arena));
    *arena = (Arena){{&arena->items, &arena->items}};
    if (parent) {
        arena_on_release(parent, release_arena, arena);
        arena->in_parent = parent->items.next;
    }
    return arena;
}

void arena_destroy(Arena *arena) {
    if (arena->in_parent)
        arena_free(arena->in_parent + 1);
    release_arena(arena);
}

void host_fail(Failure failure, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure_message, sizeof failure_message, format, arguments);
    va_end(arguments);
    if (!failure_target) {
        fprintf(stderr, "%s\n", failure_message);
        exit(1);
    }
    longjmp(*failure_target, (int)failure + 1);
}

void host_poll(void) {
    if (polls_before_cancel > 0 && --polls_before_cancel == 0)
        host_fail(FAIL_LIMIT, place_of_file(NULL), "cancelled");
}

struct HostFile {
    int descriptor;
};

static void close_file(void *file) {
    close(((HostFile *)file)->descriptor);
}

HostFile *host_file_open(Arena *arena, const char *path) {
    HostFile *file = ARENA_NEW(arena, HostFile, 1);
    file->descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (file->descriptor < 0)
        return NULL;
    arena_on_release(arena, close_file, file);
    return file;
}

int64_t host_file_read(HostFile *file, void *buffer, size_t size, int64_t offset) {
    return pread(file->descriptor, buffer, size, offset);
}

int host_file_stat(HostFile *file, struct stat *status) {
    return fstat(file->descriptor, status);
}
