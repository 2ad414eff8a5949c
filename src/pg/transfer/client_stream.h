/* Moves a Parquet file over the client's connection, as the binary data of a COPY. */
#ifndef FDW_CLIENT_STREAM_H
#define FDW_CLIENT_STREAM_H

#include "pg/host/compat.h"

#include "storage/fd.h"

#include "base/sink.h"

/*
 * The COPY starts with the first bytes, so an error before those reaches the client as any other.
 */
Sink client_sink(void);
void client_sink_finish(void);

/* Takes all that the client sends into a temporary file, since a file's footer comes last. */
File receive_from_client(void);

#endif
