/* Names what a backend is waiting for, as pg_stat_activity shows it. */
#ifndef FDW_WAIT_EVENTS_H
#define FDW_WAIT_EVENTS_H

#include "pg/host/compat.h"

#include "utils/wait_event.h"

typedef enum Wait { WAIT_FILE_READ, WAIT_FILE_WRITE, WAIT_REMOTE, WAIT_EXCHANGE, WAITS } Wait;

/* Servers before 17 let no extension name its events, and show each of these as "Extension". */
uint32 wait_event_for(Wait wait);

#endif
