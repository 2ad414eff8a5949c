#include "pg/host/wait_events.h"

uint32 wait_event_for(Wait wait) {
    static const char *const names[] = {[WAIT_FILE_READ] = "ParquetFileRead",
                                        [WAIT_FILE_WRITE] = "ParquetFileWrite",
                                        [WAIT_REMOTE] = "ParquetRemote",
                                        [WAIT_EXCHANGE] = "ParquetExchange"};
    static uint32 events[WAITS];
    if (!events[wait])
        events[wait] = wait_event_named(names[wait]);
    return events[wait];
}
