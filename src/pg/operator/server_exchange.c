#include "pg/operator/server_exchange.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/statvfs.h>

#include "commands/tablespace.h"
#include "storage/barrier.h"
#include "storage/fd.h"
#include "storage/sharedfileset.h"
#include "utils/dsa.h"
#include "utils/memutils.h"

#include "pg/host/wait_events.h"

/* The length of one read or write must fit in an int. */
#define LONGEST_TRANSFER (1 << 30)

/* In shared memory, this is followed by the board. */
typedef struct SharedExchange {
    SharedFileSet file_set;
    dsm_handle segment; /* lets a worker find the segment, which the file set needs */
    int processes;      /* the leader and all planned workers, whether or not they start */

    /* These start anew with each pass. */
    Barrier barrier;
    _Atomic int present; /* the processes that have entered and not left, or PASS_IS_OVER */
    _Atomic bool one_stopped_early;
    _Atomic bool has_files;
    /* Each allocation starts with a pointer to the one before it. */
    _Atomic dsa_pointer newest_allocation;
} SharedExchange;

struct ServerExchange {
    Exchange base;
    size_t (*board_size)(const void *context, int processes);
    const void *context;
    SharedExchange *shared; /* NULL when this process works alone */
    dsa_area *area;

    /* These last for one pass. */
    Arena *arena;
    File *files; /* each process's file; 0 until it is opened */
    enum { OUTSIDE, PRESENT, LEFT_LAST } standing;
};

static int enter(Exchange *base) {
    ServerExchange *exchange = (ServerExchange *)base;
    SharedExchange *shared = exchange->shared;
    if (!shared)
        return 0;
    int present = shared->present;
    do {
        if (present == PASS_IS_OVER)
            return PASS_IS_OVER;
    } while (!atomic_compare_exchange_weak(&shared->present, &present, present + 1));
    exchange->standing = PRESENT;
    return BarrierAttach(&shared->barrier);
}

static bool finish_stage(Exchange *base) {
    SharedExchange *shared = ((ServerExchange *)base)->shared;
    return !shared || BarrierArriveAndWait(&shared->barrier, wait_event_for(WAIT_EXCHANGE));
}

static void end_stages(Exchange *base) {
    SharedExchange *shared = ((ServerExchange *)base)->shared;
    if (shared)
        BarrierDetach(&shared->barrier);
}

static bool leave(Exchange *base) {
    ServerExchange *exchange = (ServerExchange *)base;
    SharedExchange *shared = exchange->shared;
    if (!shared)
        return true;
    int present = shared->present;
    while (!atomic_compare_exchange_weak(&shared->present, &present,
                                         present == 1 ? PASS_IS_OVER : present - 1))
        continue;
    exchange->standing = present == 1 ? LEFT_LAST : OUTSIDE;
    return present == 1 && !shared->one_stopped_early;
}

/*
 * A container's /dev/shm is often far smaller than work_mem, and a query fails if it fills that.
 * The area grows in doubling segments and serves other nodes too, so a quarter is a safe share.
 */
static size_t shared_room(Exchange *base) {
    struct statvfs space;
    if (!((ServerExchange *)base)->shared || dynamic_shared_memory_type != DSM_IMPL_POSIX ||
        statvfs("/dev/shm", &space) != 0 || space.f_blocks == 0)
        return SIZE_MAX;
    return space.f_bavail * space.f_frsize / 4;
}

static SharedAddress allocate(Exchange *base, size_t size) {
    ServerExchange *exchange = (ServerExchange *)base;
    if (!exchange->shared)
        return (uintptr_t)arena_alloc(exchange->arena, size + SLACK_BYTES);
    dsa_pointer allocation = dsa_allocate_extended(
        exchange->area, sizeof(dsa_pointer) + size + SLACK_BYTES, DSA_ALLOC_HUGE);
    *(dsa_pointer *)dsa_get_address(exchange->area, allocation) =
        atomic_exchange(&exchange->shared->newest_allocation, allocation);
    return allocation + sizeof(dsa_pointer);
}

static uint8_t *locate(Exchange *base, SharedAddress address) {
    ServerExchange *exchange = (ServerExchange *)base;
    return exchange->shared ? dsa_get_address(exchange->area, address)
                            : (uint8_t *)DatumGetPointer(address);
}

/* Returns a process's file, which is created or opened on first use. */
static File file_of(ServerExchange *exchange, int process) {
    File *file = &exchange->files[process];
    if (*file > 0)
        return *file;
    char name[32];
    snprintf(name, sizeof name, "rows%d", process);
    PrepareTempTablespaces();
    if (!exchange->shared) {
        *file = OpenTemporaryFile(false);
    } else if (process == exchange->base.process) {
        exchange->shared->has_files = true;
        *file = FileSetCreate(FILES_OF(&exchange->shared->file_set), name);
    } else {
        *file = FileSetOpen(FILES_OF(&exchange->shared->file_set), name, O_RDONLY);
    }
    if (*file <= 0)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not open temporary file \"%s\": %m", name));
    return *file;
}

static void transfer(File file, bool writes, int64 offset, size_t size, char *bytes) {
    while (size > 0) {
        int wanted = (int)Min(size, LONGEST_TRANSFER);
        int64 done = writes ? FileWrite(file, bytes, wanted, offset, WAIT_EVENT_BUFFILE_WRITE)
                            : FileRead(file, bytes, wanted, offset, WAIT_EVENT_BUFFILE_READ);
        if (done <= 0)
            ereport(ERROR, errcode_for_file_access(),
                    errmsg("could not %s temporary file \"%s\": %m",
                           writes ? "write to" : "read from", FilePathName(file)));
        offset += done;
        bytes += done;
        size -= done;
    }
}

static void append_to_file(Exchange *base, Bytes bytes) {
    transfer(file_of((ServerExchange *)base, base->process), true, base->file_size, bytes.size,
             (char *)bytes.data);
    base->file_size += (int64)bytes.size;
}

static void read_file(Exchange *base, int process, int64_t offset, size_t size, uint8_t *to) {
    transfer(file_of((ServerExchange *)base, process), false, offset, size, (char *)to);
}

ServerExchange *exchange_create(size_t (*board_size)(const void *context, int processes),
                                const void *context) {
    static const ExchangeMethods methods = {enter,  finish_stage,   end_stages,
                                            leave,  shared_room,    allocate,
                                            locate, append_to_file, read_file};
    ServerExchange *exchange = palloc(sizeof *exchange);
    *exchange = (ServerExchange){{&methods}, board_size, context};
    return exchange;
}

static void *board_of(SharedExchange *shared) {
    return (char *)shared + MAXALIGN(sizeof *shared);
}

Size exchange_shared_size(const ServerExchange *exchange, const ParallelContext *parallel) {
    return MAXALIGN(sizeof(SharedExchange)) +
           exchange->board_size(exchange->context, parallel->nworkers + 1);
}

void exchange_restart_shared(ServerExchange *exchange) {
    SharedExchange *shared = exchange->shared;
    if (!shared)
        return;
    BarrierInit(&shared->barrier, 0);
    shared->present = 0;
    shared->one_stopped_early = shared->has_files = false;
    shared->newest_allocation = InvalidDsaPointer;
    memset(board_of(shared), 0, exchange->board_size(exchange->context, shared->processes));
}

void exchange_share(ServerExchange *exchange, ParallelContext *parallel, void *memory,
                    EState *estate) {
    SharedExchange *shared = memory;
    /* If PostgreSQL could not create a shared segment, it starts no workers either. */
    if (parallel && !parallel->seg)
        return;
    exchange->shared = shared;
    exchange->area = estate->es_query_dsa;
    if (!parallel) {
        SharedFileSetAttach(&shared->file_set, dsm_find_mapping(shared->segment));
        return;
    }
    shared->segment = dsm_segment_handle(parallel->seg);
    shared->processes = parallel->nworkers + 1;
    SharedFileSetInit(&shared->file_set, parallel->seg);
    exchange_restart_shared(exchange);
}

void exchange_detach(ServerExchange *exchange) {
    exchange->shared = NULL;
}

Exchange *exchange_begin_pass(ServerExchange *exchange, Arena *arena) {
    SharedExchange *shared = exchange->shared;
    Exchange *base = &exchange->base;
    base->processes = shared ? shared->processes : 1;
    base->process = shared ? ParallelWorkerNumber + 1 : 0;
    if (exchange->board_size)
        base->board = shared
                          ? board_of(shared)
                          : arena_alloc_zeroed(arena, exchange->board_size(exchange->context, 1));
    base->file_size = 0;
    exchange->arena = arena;
    exchange->files = ARENA_NEW(arena, File, base->processes);
    exchange->standing = OUTSIDE;
    return base;
}

static void free_shared(ServerExchange *exchange) {
    SharedExchange *shared = exchange->shared;
    for (dsa_pointer allocation = shared->newest_allocation, older; DsaPointerIsValid(allocation);
         allocation = older) {
        older = *(dsa_pointer *)dsa_get_address(exchange->area, allocation);
        dsa_free(exchange->area, allocation);
    }
    if (shared->has_files)
        SharedFileSetDeleteAll(&shared->file_set);
}

int64 exchange_end_pass(ServerExchange *exchange) {
    for (int i = 0; i < exchange->base.processes; i++)
        if (exchange->files[i] > 0)
            FileClose(exchange->files[i]);
    if (exchange->standing == PRESENT) {
        exchange->shared->one_stopped_early = true;
        leave(&exchange->base);
    }
    if (exchange->standing == LEFT_LAST)
        free_shared(exchange);
    return exchange->base.file_size;
}
