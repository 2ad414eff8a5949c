/* Counts what this process has read since it started, for the view parquet_session_stats. */
#ifndef BASE_ACTIVITY_H
#define BASE_ACTIVITY_H

#include <stdint.h>

typedef enum Activity {
    ACTIVITY_FILES_OPENED,
    ACTIVITY_BYTES_READ,
    ACTIVITY_REQUESTS,
    ACTIVITY_RETRIES,
    ACTIVITY_WAIT_MICROS, /* for remote servers */
    ACTIVITY_FOOTER_CACHE_HITS,
    ACTIVITIES
} Activity;

extern int64_t process_activity[ACTIVITIES];

#endif
