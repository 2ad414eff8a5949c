#include "parquet/dictionary.h"

#include "parquet/limits.h"
#include "parquet/plain.h"

static void *allocate_entries(Dictionary *dictionary) {
    Storage storage = leaf_storage(dictionary->leaf);
    void *entries =
        buffer_replace(&dictionary->decoded, storage_width(storage) * (dictionary->count + 1));
    values_set(entries, storage, dictionary->count, scalar_placeholder(storage));
    dictionary->is_decoded = true;
    return entries;
}

void dictionary_load(Dictionary *dictionary, PageReader *pages) {
    const SchemaNode *leaf = leaf_of(pages->ref);
    ParquetPageHeader header = page_reader_header(pages, pages->start);
    if (header.type != PAGE_DICTIONARY)
        host_fail(FAIL_CORRUPT, pages->place, "page uses a dictionary that its column chunk lacks");
    if (header.encoding != ENCODING_PLAIN && !encoding_uses_dictionary(header.encoding))
        host_fail(FAIL_UNSUPPORTED, pages->place, "cannot read a dictionary in encoding %s",
                  encoding_name(header.encoding));

    Bytes page = page_reader_body(pages, pages->start, &header, &dictionary->page);
    size_t count = (size_t)header.value_count;
    size_t least_size =
        leaf->physical == PHYSICAL_BOOLEAN
            ? (count + 7) / 8
            : count * (leaf->physical == PHYSICAL_BYTE_ARRAY ? 4 : leaf_width(leaf));
    if (least_size > page.size)
        host_fail(FAIL_CORRUPT, pages->place, "dictionary page ends early");
    if (count > MAX_DICTIONARY_ENTRIES)
        host_fail(FAIL_LIMIT, pages->place, "dictionary has more than %d entries",
                  MAX_DICTIONARY_ENTRIES);

    dictionary->leaf = leaf;
    dictionary->count = (uint32_t)count;
    dictionary->stored = page.data;
    dictionary->is_decoded = false;
    if (leaf->physical == PHYSICAL_BYTE_ARRAY &&
        !plain_read_strings(&page, count, allocate_entries(dictionary)))
        host_fail(FAIL_CORRUPT, pages->place, "dictionary page ends early");
    if (leaf->physical == PHYSICAL_BOOLEAN) {
        int64_t *entries = allocate_entries(dictionary);
        for (size_t i = 0; i < count; i++)
            entries[i] = page.data[i / 8] >> i % 8 & 1;
    }
    dictionary->id = vector_new_dictionary_id();
}

void *dictionary_entries(Dictionary *dictionary) {
    if (!dictionary->is_decoded)
        plain_read(dictionary->leaf, dictionary->stored, dictionary->count,
                   allocate_entries(dictionary));
    return dictionary->decoded.data;
}

void dictionary_gather(Dictionary *dictionary, const uint32_t *codes, uint32_t count,
                       void *values) {
    if (dictionary->is_decoded)
        gather_by_u32(values, dictionary->decoded.data,
                      storage_width(leaf_storage(dictionary->leaf)), codes, count);
    else
        plain_pick_u32(dictionary->leaf, dictionary->stored, codes, count, values);
}
