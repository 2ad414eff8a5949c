#include "engine/rows/stored_rows.h"

#include "base/hash.h"

/* The start of a spilled block, from which its layout follows. */
typedef struct BlockShape {
    size_t heap_size;
    uint64_t flagged;
} BlockShape;

static uint64_t column_bit(int column) {
    return (uint64_t)1 << LESSER(column, 63);
}

static size_t padded(size_t size) {
    return (size + 7) & ~(size_t)7;
}

static bool may_refer_to_heap(ValueType type, const Vector *column) {
    return type_form(type) == FORM_BYTES || (type.id == TYPE_DECIMAL && column->flags);
}

/* Returns where a value's offset in the heap is stored, or NULL if it has no entry there. */
static uint64_t *heap_reference(ValueType type, const Vector *column, size_t row) {
    if (type.id == TYPE_DECIMAL && vector_flag(column, row) < FLAG_DEFERRED)
        return NULL;
    return (uint64_t *)((uint8_t *)column->values + row * stored_width(type));
}

StoredRows stored_rows_view(const ValueType *types, int column_count, Arena *arena) {
    return (StoredRows){types, column_count, ARENA_NEW(arena, Vector, column_count)};
}

uint64_t stored_rows_flagged(const StoredRows *rows) {
    uint64_t flagged = 0;
    for (int i = 0; i < rows->column_count; i++)
        flagged |= rows->columns[i].flags ? column_bit(i) : 0;
    return flagged;
}

size_t stored_rows_place(StoredRows *rows, uint32_t count, size_t heap_size, uint64_t flagged,
                         uint8_t *memory) {
    size_t end = 0;
    for (int i = 0; i < rows->column_count; i++) {
        bool has_flags = flagged & column_bit(i), has_scales = rows->types[i].is_loose;
        size_t values = end, flags = values + count * stored_width(rows->types[i]),
               scales = flags + (has_flags ? padded(count) : 0);
        end = scales + (has_scales ? padded(count) : 0);
        if (memory)
            rows->columns[i] = (Vector){memory + values, has_flags ? memory + flags : NULL,
                                        has_scales ? memory + scales : NULL};
    }
    if (memory) {
        rows->count = count;
        rows->heap = memory + end;
        rows->heap_size = heap_size;
    }
    return end + padded(heap_size);
}

void stored_rows_copy(StoredRows *to, uint32_t first, size_t heap_offset, const StoredRows *from) {
    size_t count = from->count;
    if (count == 0)
        return;
    for (int i = 0; i < to->column_count; i++) {
        const Vector *source = &from->columns[i], *target = &to->columns[i];
        ValueType type = to->types[i];
        size_t width = stored_width(type);
        host_poll();
        memcpy((uint8_t *)target->values + first * width, source->values, count * width);
        if (source->flags)
            memcpy(target->flags + first, source->flags, count);
        else if (target->flags)
            memset(target->flags + first, 0, count);
        if (target->scales)
            memcpy(target->scales + first, source->scales, count);
        for (size_t row = 0; heap_offset > 0 && may_refer_to_heap(type, source) && row < count;
             row++) {
            uint64_t *offset = heap_reference(type, target, first + row);
            if (offset)
                *offset += heap_offset;
        }
    }
    if (from->heap_size > 0)
        memcpy(to->heap + heap_offset, from->heap, from->heap_size);
}

static void *gathered(void *from, size_t width, const uint32_t *indexes, uint32_t count,
                      Scratch *scratch) {
    if (!from || !indexes)
        return from;
    void *to = scratch_alloc(scratch, width * count);
    gather_by_u32(to, from, width, indexes, count);
    return to;
}

Vector stored_rows_gather(const StoredRows *rows, int column, const uint32_t *indexes,
                          uint32_t count, Scratch *scratch) {
    const Vector *stored = &rows->columns[column];
    Vector result = {
        gathered(stored->values, stored_width(rows->types[column]), indexes, count, scratch),
        gathered(stored->flags, 1, indexes, count, scratch),
        gathered(stored->scales, 1, indexes, count, scratch)};
    if (type_form(rows->types[column]) != FORM_BYTES)
        return result;
    Bytes *strings = SCRATCH_ARRAY(scratch, Bytes, count);
    for (uint32_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every column has values
        strings[i] = stored_rows_entry(rows, ((const uint64_t *)result.values)[i]);
    result.values = strings;
    return result;
}

/* Appends the entries of a packed column's rows to `heap`, and points the rows at the copies. */
static void pack_entries(const StoredRows *from, ValueType type, const Vector *packed,
                         uint32_t count, ByteBuffer *heap) {
    for (uint32_t row = 0; row < count; row++) {
        uint64_t *offset = heap_reference(type, packed, row);
        if (!offset)
            continue;
        size_t start = heap->size;
        buffer_append(heap, from->heap + *offset,
                      sizeof(uint32_t) + stored_rows_entry(from, *offset).size);
        *offset = start;
    }
}

typedef struct Packer {
    const StoredRows *from;
    StoredRows block;
    ByteBuffer heap;
} Packer;

static void pack_block(void *context, const uint32_t *indexes, uint32_t count, ByteBuffer *out) {
    Packer *packer = context;
    const StoredRows *from = packer->from;
    uint64_t flagged = stored_rows_flagged(from);
    size_t start = out->size, size = stored_rows_place(&packer->block, count, 0, flagged, NULL);
    uint8_t *memory =
        memset(buffer_extend(out, sizeof(BlockShape) + size), 0, sizeof(BlockShape) + size);
    stored_rows_place(&packer->block, count, 0, flagged, memory + sizeof(BlockShape));

    packer->heap.size = 0;
    for (int i = 0; i < from->column_count; i++) {
        const Vector *source = &from->columns[i], *packed = &packer->block.columns[i];
        gather_by_u32(packed->values, source->values, stored_width(from->types[i]), indexes, count);
        if (source->flags)
            gather_by_u32(packed->flags, source->flags, 1, indexes, count);
        if (source->scales)
            gather_by_u32(packed->scales, source->scales, 1, indexes, count);
        if (may_refer_to_heap(from->types[i], source))
            pack_entries(from, from->types[i], packed, count, &packer->heap);
    }
    size_t heap_size = packer->heap.size;
    buffer_append(out, packer->heap.data, heap_size);
    buffer_append(out, "\0\0\0\0\0\0\0", padded(heap_size) - heap_size);
    *(BlockShape *)(out->data + start) = (BlockShape){heap_size, flagged};
}

void stored_rows_spill(const StoredRows *rows, Exchange *exchange, int level, BlockChains *chains,
                       Arena *arena) {
    if (rows->count == 0)
        return;
    Packer packer = {rows, stored_rows_view(rows->types, rows->column_count, arena),
                     buffer_in(arena)};
    BlockWriter writer = {exchange, chains, false, pack_block, &packer};
    size_t bytes_per_row = stored_rows_size(rows) / rows->count;
    uint32_t run_size = (uint32_t)LESSER(2 * RUN_BYTES / bytes_per_row + 1, rows->count);
    uint8_t *partitions = arena_alloc(arena, run_size);
    const uint64_t *words = rows->columns[0].values;
    for (uint32_t first = 0; first < rows->count; first += run_size) {
        uint32_t count = LESSER(run_size, rows->count - first);
        for (uint32_t i = 0; i < count; i++)
            partitions[i] = partition_of_hash(hash_word(0, words[first + i]), level);
        blocks_write_run(&writer, first, count, partitions, arena);
    }
    arena_free(partitions);
    buffer_release(&packer.heap);
    arena_free(packer.block.columns);
}

size_t stored_rows_size(const StoredRows *rows) {
    StoredRows measured = *rows;
    return stored_rows_place(&measured, rows->count, rows->heap_size, stored_rows_flagged(rows),
                             NULL);
}

void stored_rows_read(StoredRows *rows, BlockReader *reader, ByteBuffer *buffer) {
    uint32_t count;
    BlockShape *shape = (BlockShape *)blocks_read(reader, buffer, &count);
    stored_rows_place(rows, count, shape->heap_size, shape->flagged, (uint8_t *)(shape + 1));
}
