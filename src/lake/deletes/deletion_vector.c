#include "lake/deletes/deletion_vector.h"

#include <zlib.h>

#include "lake/documents/limits.h"
#include "lake/documents/roaring.h"
#include "lake/snapshot/table_paths.h"

#define PORTABLE_MAGIC 1681511377
/* A remote file of vectors up to this size is fetched once, for all the data files that it serves.
 */
#define LARGEST_KEPT_FILE (16 << 20)

Bytes z85_decode(Bytes text, Scratch *memory) {
    static const char digits[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
    uint32_t *words = SCRATCH_ARRAY(memory, uint32_t, text.size / 5);
    if (text.size % 5 != 0)
        return (Bytes){0};
    for (size_t word = 0; word < text.size / 5; word++) {
        const uint8_t *group = text.data + 5 * word;
        uint64_t value = 0;
        /* Rust's encoder fills up the last group from the left. No whole group can start so. */
        size_t filled = 0;
        while (word + 1 == text.size / 5 && filled < 3 && group[filled] == '#')
            filled++;
        for (size_t i = filled; i < 5; i++) {
            const char *digit = memchr(digits, group[i], sizeof digits - 1);
            if (!digit)
                return (Bytes){0};
            value = value * 85 + (uint64_t)(digit - digits);
        }
        value <<= 8 * filled;
        if (value > UINT32_MAX)
            return (Bytes){0};
        words[word] = __builtin_bswap32((uint32_t)value);
    }
    return (Bytes){(const uint8_t *)words, text.size / 5 * 4};
}

static _Noreturn void reject(const DataFile *file, const char *problem) {
    host_fail(FAIL_CORRUPT, place_of_file(file->vector->path), "the deletion vector of \"%s\" %s",
              file->path, problem);
}

static Source *open_vectors(const char *path, DeleteCache *cache, Arena *arena) {
    ListedPath listed = listed_file(path);
    Source *kept = delete_cache_find(cache, bytes_of_string(path));
    if (kept)
        return kept;
    Source *source = store_open(cache->store, &listed, arena);
    if (!source_is_remote(source) || source->size > LARGEST_KEPT_FILE)
        return source;
    Scratch memory = scratch_in(delete_cache_begin(cache));
    kept = SCRATCH_ARRAY(&memory, Source, 1);
    *kept = (Source){.name = path,
                     .size = source->size,
                     .memory = source_read_copy(source, (FileRange){0, source->size}, &memory)};
    delete_cache_add(cache, bytes_of_string(path), kept, (size_t)source->size);
    return kept;
}

static Bytes stored_bitmap(const DataFile *file, DeleteCache *cache, Scratch *memory) {
    const DeletionVector *vector = file->vector;
    Source *source = open_vectors(vector->path, cache, memory->arena);
    FileRange range = {vector->offset, vector->size + VECTOR_FRAME_BYTES};
    if (!source_holds(source, range.offset, range.size))
        reject(file, "lies beyond the end");
    const uint8_t *framed = source_read_copy(source, range, memory);
    Bytes bitmap = {framed + 4, (size_t)vector->size};
    if (__builtin_bswap32(load_u32(framed)) != bitmap.size)
        reject(file, "does not have its stated size");
    if (__builtin_bswap32(load_u32(bitmap.data + bitmap.size)) !=
        crc32(0, bitmap.data, (uInt)bitmap.size))
        reject(file, "has a wrong checksum");
    return bitmap;
}

void deletion_vector_read(const DataFile *file, DeleteCache *cache, RowBitmap *rows,
                          Scratch *memory) {
    const DeletionVector *vector = file->vector;
    if (vector->size < 4 || vector->size > MAX_METADATA_BYTES)
        reject(file, "has an impossible size");
    /* Z85 pads to whole words. */
    Bytes bitmap =
        vector->path ? stored_bitmap(file, cache, memory) : z85_decode(vector->encoded, memory);
    if (bitmap.size < (size_t)vector->size || load_u32(bitmap.data) != PORTABLE_MAGIC)
        reject(file, "is not a portable Roaring bitmap");
    if (!roaring_add_to((Bytes){bitmap.data + 4, (size_t)vector->size - 4}, rows))
        reject(file, "is damaged, or names a row that the file lacks");
    if (row_bitmap_count(rows, 0, rows->row_count) != vector->cardinality)
        reject(file, "does not have its stated number of rows");
}
