/*
 * Implements the socket functions of base/host.h for the server. A wait includes the process latch,
 * so that cancelling a query ends it.
 */
#include "pg/host/host.h"

#include <poll.h>

#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/resowner.h"

#include "pg/host/wait_events.h"

/* AcquireExternalFD() gives out at most this many. */
int host_spare_descriptors(void) {
    return max_safe_fds / 3;
}

bool host_take_descriptor(void) {
    return AcquireExternalFD();
}

void host_return_descriptor(void) {
    ReleaseExternalFD();
}

static void wait_in(WaitEventSet *set, const struct pollfd *sockets, int count,
                    int64_t milliseconds) {
    WaitEvent event;
    AddWaitEventToSet(set, WL_LATCH_SET, PGINVALID_SOCKET, MyLatch, NULL);
    if (IsUnderPostmaster)
        AddWaitEventToSet(set, WL_EXIT_ON_PM_DEATH, PGINVALID_SOCKET, NULL, NULL);
    for (int i = 0; i < count; i++)
        if (sockets[i].events)
            AddWaitEventToSet(set,
                              (sockets[i].events & POLLIN ? WL_SOCKET_READABLE : 0) |
                                  (sockets[i].events & POLLOUT ? WL_SOCKET_WRITEABLE : 0),
                              sockets[i].fd, NULL, NULL);
    if (WaitEventSetWait(set, (long)Min(milliseconds, PG_INT32_MAX), &event, 1,
                         wait_event_for(WAIT_REMOTE)) > 0 &&
        (event.events & WL_LATCH_SET))
        ResetLatch(MyLatch);
}

void host_wait(const struct pollfd *sockets, int count, int64_t milliseconds) {
    WaitEventSet *set = CreateWaitEventSet(OWNER_OF_WAIT_SETS, count + 2);
    PG_TRY();
    { wait_in(set, sockets, count, milliseconds); }
    PG_FINALLY();
    { FreeWaitEventSet(set); }
    PG_END_TRY();
}
