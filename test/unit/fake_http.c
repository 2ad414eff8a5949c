#include "fake_http.h"

#include <stdlib.h>

#include "check.h"
#include "storage/remote/remote_file.h"

struct Transfer {
    HttpReply reply;
    int64_t done_at; /* as a count of calls to http_advance() */
};

int64_t remote_bytes_held, remote_bytes_fetched;
static Bytes served;
static int64_t advances;

Transfer *http_start(const HttpRequest *request) {
    HttpPart part = request->part;
    bool is_whole = part.kind == PART_WHOLE;
    if (is_whole)
        part = (HttpPart){PART_RANGE, 0, (int64_t)served.size};
    CHECK(part.kind == PART_RANGE && part.offset >= 0 && (part.size > 0 || is_whole) &&
          part.size <= (int64_t)served.size - part.offset);
    Transfer *transfer = malloc(sizeof *transfer);
    uint8_t *body = malloc((size_t)part.size + is_whole);
    CHECK(transfer && body);
    *transfer = (Transfer){{.status = is_whole ? 200 : 206,
                            .object_size = (int64_t)served.size,
                            .size = (size_t)part.size,
                            .body = memcpy(body, served.data + part.offset, (size_t)part.size)},
                           advances + part.offset % 5};
    remote_bytes_held += part.size;
    remote_bytes_fetched += part.size;
    return transfer;
}

void http_end(Transfer *transfer) {
    if (!transfer)
        return;
    remote_bytes_held -= (int64_t)transfer->reply.size;
    http_reply_release(&transfer->reply);
    free(transfer);
}

void http_advance(void) {
    advances++;
}

bool http_is_done(const Transfer *transfer) {
    return transfer->done_at <= advances;
}

const HttpReply *http_await(Transfer *transfer) {
    advances = GREATER(advances, transfer->done_at);
    return &transfer->reply;
}

static const Service *any_service(Store *store, Scheme scheme) {
    static const Service service;
    return &service;
}

Source *remote_source_over(Bytes bytes, Arena *arena) {
    Store *store = ARENA_NEW(arena, Store, 1);
    ObjectFacts *facts = ARENA_NEW(arena, ObjectFacts, 1);
    Transfer *tail = NULL;
    served = bytes;
    store->find_service = any_service;
    store_init(store, arena);
    *facts = (ObjectFacts){"http://test/", "", (int64_t)bytes.size};
    return remote_file_open(store, facts->address, facts, &tail, arena);
}
