/* The numbers that are put here are the ids of FileMetaData, RowGroup and ColumnChunk. */
#include "parquet/write/file_writer.h"

#include "parquet/format/limits.h"
#include "parquet/write/chunk_metadata.h"
#include "parquet/write/new_schema.h"

/* parquet-java believes no bounds of binary columns unless it can parse this. */
#define CREATED_BY "parquet_fdw version 1.1.0 (build release)"
#define MAGIC "PAR1"
/* A chunk takes at most about this much in the footer. */
#define FOOTER_BYTES_OF_A_CHUNK 256

typedef struct GroupRecord {
    int64_t row_count, uncompressed_size;
    FileRange range;
} GroupRecord;

/* The sizes of a chunk's parts in the writer's three buffers, where they lie in order. */
typedef struct ChunkRecord {
    size_t metadata_size, column_index_size, offset_index_size;
} ChunkRecord;

static void write_buffer(FileWriter *writer, const ByteBuffer *buffer) {
    sink_write(writer->sink, (Bytes){buffer->data, buffer->size});
}

static void open_group(FileWriter *writer) {
    const FileRecipe *recipe = writer->recipe;
    writer->group_arena = arena_create(writer->arena, "parquet_fdw new row group");
    writer->columns = ARENA_NEW(writer->group_arena, ColumnWriter, recipe->schema.leaf_count);
    writer->group_rows = 0;
    for (int i = 0; i < recipe->schema.leaf_count; i++) {
        const SchemaNode *leaf = recipe->schema.leaves[i];
        writer->columns[i] = column_writer_for(
            leaf, recipe->page_writer, recipe->has_bloom_filter[i],
            (Place){writer->sink->name, -1, (const char *)leaf->name.data}, writer->group_arena);
    }
}

FileWriter *file_writer_create(const FileRecipe *recipe, Sink *sink, Arena *arena) {
    FileWriter *writer = ARENA_NEW(arena, FileWriter, 1);
    *writer = (FileWriter){.recipe = recipe, .sink = sink, .arena = arena};
    writer->groups = writer->chunks = writer->metadata = writer->column_indexes =
        writer->offset_indexes = buffer_in(arena);
    sink_write(sink, bytes_of_string(MAGIC));
    open_group(writer);
    return writer;
}

size_t file_writer_group_memory(const FileWriter *writer) {
    size_t size = 0;
    for (int i = 0; i < writer->recipe->schema.leaf_count; i++)
        size += column_size(&writer->columns[i]) + column_working_memory(&writer->columns[i]);
    return size;
}

int64_t file_writer_size(const FileWriter *writer) {
    size_t size = writer->metadata.size + writer->column_indexes.size + writer->offset_indexes.size;
    for (int i = 0; i < writer->recipe->schema.leaf_count; i++)
        size += column_size(&writer->columns[i]) + FOOTER_BYTES_OF_A_CHUNK;
    return writer->sink->size + (int64_t)size;
}

static void record_chunk(FileWriter *writer, const ColumnWriter *column, ChunkPlacement placement) {
    ChunkRecord before = {writer->metadata.size, writer->column_indexes.size,
                          writer->offset_indexes.size};
    write_column_metadata(column, placement, &writer->metadata);
    write_column_index(column, &writer->column_indexes);
    write_offset_index(column, placement, &writer->offset_indexes);
    *BUFFER_PUSH(&writer->chunks, ChunkRecord) =
        (ChunkRecord){writer->metadata.size - before.metadata_size,
                      writer->column_indexes.size - before.column_index_size,
                      writer->offset_indexes.size - before.offset_index_size};
    if (writer->metadata.size > MAX_FOOTER_BYTES / 2)
        host_fail(FAIL_LIMIT, place_of_file(writer->sink->name),
                  "too many row groups for the footer");
}

void file_writer_end_group(FileWriter *writer) {
    if (writer->group_rows == 0)
        return;
    int count = writer->recipe->schema.leaf_count;
    ChunkPlacement *placements = ARENA_NEW(writer->group_arena, ChunkPlacement, count);
    GroupRecord group = {writer->group_rows, .range.offset = writer->sink->size};
    for (int i = 0; i < count; i++) {
        ColumnWriter *column = &writer->columns[i];
        column_finish(column);
        placements[i].start = writer->sink->size;
        write_buffer(writer, &column->dictionary_page);
        write_buffer(writer, &column->data_pages);
        group.uncompressed_size += (int64_t)column->uncompressed_size;
    }
    group.range.size = writer->sink->size - group.range.offset;
    *BUFFER_PUSH(&writer->groups, GroupRecord) = group;

    ByteBuffer filter = buffer_in(writer->group_arena);
    for (int i = 0; i < count; i++) {
        filter.size = 0;
        write_bloom_filter(&writer->columns[i], &filter);
        placements[i].bloom_filter = (FileRange){writer->sink->size, (int64_t)filter.size};
        write_buffer(writer, &filter);
        record_chunk(writer, &writer->columns[i], placements[i]);
    }
    writer->row_count += writer->group_rows;
    arena_destroy(writer->group_arena);
    open_group(writer);
}

/*
 * Where the next chunk's parts are: the first in the writer's buffer, and the others in the file.
 */
typedef struct NextChunk {
    const ChunkRecord *record;
    const uint8_t *metadata;
    int64_t column_index, offset_index;
} NextChunk;

static void add_chunk(NextChunk *next, ByteBuffer *to) {
    ChunkRecord record = *next->record++;
    ThriftStruct chunk = thrift_struct_in(to);
    thrift_put_i64(&chunk, 2, 0); /* This offset is required, but obsolete. */
    thrift_put_struct(&chunk, 3);
    buffer_append(to, next->metadata, record.metadata_size);
    thrift_put_i64(&chunk, 4, next->offset_index);
    thrift_put_i32(&chunk, 5, (int32_t)record.offset_index_size);
    if (record.column_index_size > 0) {
        thrift_put_i64(&chunk, 6, next->column_index);
        thrift_put_i32(&chunk, 7, (int32_t)record.column_index_size);
    }
    thrift_put_end(&chunk);
    next->metadata += record.metadata_size;
    next->column_index += (int64_t)record.column_index_size;
    next->offset_index += (int64_t)record.offset_index_size;
}

static void add_group(const GroupRecord *record, int leaf_count, NextChunk *next, ByteBuffer *to) {
    ThriftStruct group = thrift_struct_in(to);
    thrift_put_list(&group, 1, THRIFT_STRUCT, (size_t)leaf_count);
    for (int i = 0; i < leaf_count; i++)
        add_chunk(next, to);
    thrift_put_i64(&group, 2, record->uncompressed_size);
    thrift_put_i64(&group, 3, record->row_count);
    thrift_put_i64(&group, 5, record->range.offset);
    thrift_put_i64(&group, 6, record->range.size);
    thrift_put_end(&group);
}

static void write_footer(const FileWriter *writer, NextChunk next, ByteBuffer *to) {
    const Schema *schema = &writer->recipe->schema;
    size_t group_count = BUFFER_COUNT(&writer->groups, GroupRecord);
    ThriftStruct footer = thrift_struct_in(to);
    thrift_put_i32(&footer, 1, 1);
    schema_write(schema, &footer, 2);
    thrift_put_i64(&footer, 3, writer->row_count);
    thrift_put_list(&footer, 4, THRIFT_STRUCT, group_count);
    for (size_t i = 0; i < group_count; i++)
        add_group(BUFFER_ITEMS(&writer->groups, GroupRecord) + i, schema->leaf_count, &next, to);
    thrift_put_binary(&footer, 6, bytes_of_string(CREATED_BY));
    thrift_put_list(&footer, 7, THRIFT_STRUCT, (size_t)schema->leaf_count);
    for (int i = 0; i < schema->leaf_count; i++) {
        ThriftStruct order = thrift_struct_in(to),
                     by_type = thrift_put_struct(&order, ORDER_BY_TYPE);
        thrift_put_end(&by_type);
        thrift_put_end(&order);
    }
    thrift_put_end(&footer);
}

void file_writer_finish(FileWriter *writer) {
    file_writer_end_group(writer);
    NextChunk first = {BUFFER_ITEMS(&writer->chunks, ChunkRecord), writer->metadata.data,
                       writer->sink->size,
                       writer->sink->size + (int64_t)writer->column_indexes.size};
    write_buffer(writer, &writer->column_indexes);
    write_buffer(writer, &writer->offset_indexes);

    ByteBuffer footer = buffer_in(writer->group_arena);
    write_footer(writer, first, &footer);
    buffer_append(&footer, &(uint32_t){(uint32_t)footer.size}, sizeof(uint32_t));
    buffer_append(&footer, MAGIC, MAGIC_BYTES);
    write_buffer(writer, &footer);
}
