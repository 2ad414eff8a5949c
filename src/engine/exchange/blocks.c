#include "engine/exchange/blocks.h"

#include "base/vector.h"

typedef struct BlockHeader {
    BlockLink older;
    size_t size; /* of this block, with its header */
    uint32_t count;
    uint32_t partition;
} BlockHeader;

/* Fills `sorted` with the rows by partition, and `ends` with where each partition stops. */
static void sort_by_partition(uint32_t first, uint32_t count, const uint8_t *partitions,
                              uint32_t *sorted, uint32_t *ends) {
    uint32_t sizes[PARTITIONS] = {0};
    for (uint32_t i = 0; i < count; i++)
        sizes[partitions[i]]++;
    for (uint32_t partition = 0, start = 0; partition < PARTITIONS; start += sizes[partition++])
        ends[partition] = start;
    for (uint32_t i = 0; i < count; i++)
        sorted[ends[partitions[i]]++] = first + i;
}

/*
 * Links the blocks in `run` into their chains, now that their place can be known, and stores them.
 */
static void store_run(const BlockWriter *writer, ByteBuffer *run) {
    Exchange *exchange = writer->exchange;
    int64_t start = writer->stays_in_memory
                        ? (int64_t)exchange->methods->allocate(exchange, run->size)
                        : exchange->file_size;
    for (size_t at = 0; at < run->size;) {
        BlockHeader *header = (BlockHeader *)(run->data + at);
        BlockLink *newest = &writer->chains->newest[header->partition];
        int64_t place = start + (int64_t)at;
        header->older = *newest;
        *newest = (BlockLink){writer->stays_in_memory ? ~place : place, header->size};
        at += header->size;
    }
    if (writer->stays_in_memory)
        memcpy(exchange->methods->locate(exchange, (SharedAddress)start), run->data, run->size);
    else
        exchange->methods->append(exchange, (Bytes){run->data, run->size});
}

void blocks_write_run(const BlockWriter *writer, uint32_t first, uint32_t count,
                      const uint8_t *partitions, Arena *arena) {
    uint32_t *sorted = arena_alloc(arena, count * sizeof *sorted), ends[PARTITIONS], at = 0;
    ByteBuffer run = buffer_in(arena);
    host_poll();
    sort_by_partition(first, count, partitions, sorted, ends);
    for (uint32_t partition = 0; partition < PARTITIONS; partition++) {
        for (uint32_t rows; at < ends[partition]; at += rows) {
            size_t start = run.size;
            rows = LESSER(ends[partition] - at, BATCH_ROWS);
            buffer_extend(&run, sizeof(BlockHeader));
            writer->pack(writer->from, sorted + at, rows, &run);
            *(BlockHeader *)(run.data + start) =
                (BlockHeader){.size = run.size - start, .count = rows, .partition = partition};
        }
    }
    if (run.size > 0)
        store_run(writer, &run);
    buffer_release(&run);
    arena_free(sorted);
}

static void skip_finished_chains(BlockReader *reader) {
    while (reader->link.size == 0 && reader->process < reader->last_process) {
        reader->process++;
        reader->link = (++reader->chains)->newest[reader->partition];
    }
}

BlockReader blocks_of_all(Exchange *exchange, const BlockChains *chains, int partition) {
    BlockReader reader = {
        exchange, chains, 0, exchange->processes - 1, partition, chains->newest[partition]};
    skip_finished_chains(&reader);
    return reader;
}

BlockReader blocks_of_own(Exchange *exchange, const BlockChains *chains, int partition) {
    return (BlockReader){exchange,          chains,    exchange->process,
                         exchange->process, partition, chains->newest[partition]};
}

uint8_t *blocks_read(BlockReader *reader, ByteBuffer *buffer, uint32_t *count) {
    Exchange *exchange = reader->exchange;
    BlockLink link = reader->link;
    BlockHeader *header = buffer_replace(buffer, link.size);
    host_poll();
    if (link.place < 0)
        memcpy(header, exchange->methods->locate(exchange, (SharedAddress)~link.place), link.size);
    else
        exchange->methods->read(exchange, reader->process, link.place, link.size, buffer->data);
    *count = header->count;
    reader->link = header->older;
    skip_finished_chains(reader);
    return (uint8_t *)(header + 1);
}
