#include "pg/transfer/client_stream.h"

/* Only the connection's struct, which is not used here, would need the headers of Kerberos. */
#undef ENABLE_GSS
#include "libpq/libpq.h"
#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"

#include "pg/host/wait_events.h"

#define LARGEST_SENT_MESSAGE (1 << 20)

/* The types of the protocol's messages. */
#define COPY_IN_RESPONSE 'G'
#define COPY_OUT_RESPONSE 'H'
#define COPY_DATA 'd'
#define COPY_DONE 'c'
#define COPY_FAIL 'f'
#define FLUSH 'H'
#define SYNC 'S'

/* It says that the data is binary, and has no columns. */
static void start_copy(char response) {
    if (whereToSendOutput != DestRemote)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("COPY with STDIN or STDOUT needs a client"));
    StringInfoData message;
    pq_beginmessage(&message, response);
    pq_sendbyte(&message, 1);
    pq_sendint16(&message, 0);
    pq_endmessage(&message);
    pq_flush();
}

static void send_bytes(Sink *sink, Bytes bytes) {
    if (sink->size == 0)
        start_copy(COPY_OUT_RESPONSE);
    while (bytes.size > 0) {
        size_t size = Min(bytes.size, LARGEST_SENT_MESSAGE);
        CHECK_FOR_INTERRUPTS();
        (void)pq_putmessage(COPY_DATA, (const char *)bytes.data, size);
        bytes = bytes_after(bytes, size);
    }
}

Sink client_sink(void) {
    return (Sink){"STDOUT", send_bytes};
}

void client_sink_finish(void) {
    pq_putemptymessage(COPY_DONE);
}

/* A cancel in the middle of a message would lose the place in the protocol. */
static int read_message(StringInfo message) {
    CHECK_FOR_INTERRUPTS();
    HOLD_CANCEL_INTERRUPTS();
    pq_startmsgread();
    int type = pq_getbyte();
    if (type == EOF ||
        pq_getmessage(message, type == COPY_DATA ? PQ_LARGE_MESSAGE_LIMIT : PQ_SMALL_MESSAGE_LIMIT))
        ereport(ERROR, errcode(ERRCODE_CONNECTION_FAILURE),
                errmsg("the client's connection ended during COPY"));
    RESUME_CANCEL_INTERRUPTS();
    return type;
}

File receive_from_client(void) {
    File file = OpenTemporaryFile(false);
    StringInfoData message;
    initStringInfo(&message);
    start_copy(COPY_IN_RESPONSE);
    for (off_t size = 0;;) {
        int type = read_message(&message);
        if (type == COPY_DONE)
            return file;
        if (type == COPY_FAIL)
            ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
                    errmsg("COPY from stdin failed: %s", pq_getmsgstring(&message)));
        /* A client may send these before it notices that the statement was a COPY. */
        if (type == FLUSH || type == SYNC)
            continue;
        if (type != COPY_DATA)
            ereport(ERROR, errcode(ERRCODE_PROTOCOL_VIOLATION),
                    errmsg("unexpected message type 0x%02X during COPY from stdin", type));
        if (message.len > 0 && FileWrite(file, message.data, message.len, size,
                                         wait_event_for(WAIT_FILE_WRITE)) != message.len)
            ereport(ERROR, errcode_for_file_access(),
                    errmsg("could not write a temporary file: %m"));
        size += message.len;
    }
}
