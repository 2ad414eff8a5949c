#include "engine/functions/text_search.h"

#include "base/byte_search.h"
#include "base/utf8.h"

void text_positions(KernelOutput *output, const Call *call) {
    const Bytes *texts = texts_of(call, 0), *parts = texts_of(call, 1);
    int64_t *positions = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        size_t at = parts[i].size ? bytes_find(texts[i], parts[i]) : 0;
        positions[i] = at == NO_MATCH ? 0 : (int64_t)utf8_length((Bytes){texts[i].data, at}) + 1;
    }
}

/* As in PostgreSQL, an empty delimiter is found nowhere. */
static size_t find_delimiter(Bytes text, Bytes delimiter) {
    return delimiter.size ? bytes_find(text, delimiter) : NO_MATCH;
}

static size_t count_delimiters(Bytes text, Bytes delimiter) {
    size_t count = 0;
    for (size_t at; (at = find_delimiter(text, delimiter)) != NO_MATCH; count++)
        text = bytes_after(text, at + delimiter.size);
    return count;
}

/* `number` counts from 1, or if it is negative, from the end. */
static Bytes field_of(Bytes text, Bytes delimiter, int64_t number) {
    if (number < 0)
        number += (int64_t)count_delimiters(text, delimiter) + 2;
    for (; number > 0; number--) {
        size_t at = find_delimiter(text, delimiter);
        if (number == 1)
            return (Bytes){text.data, LESSER(at, text.size)};
        if (at == NO_MATCH)
            break;
        text = bytes_after(text, at + delimiter.size);
    }
    return (Bytes){text.data, 0};
}

void text_fields(KernelOutput *output, const Call *call) {
    const Bytes *texts = texts_of(call, 0), *delimiters = texts_of(call, 1);
    const int64_t *numbers = integers_of(call, 2);
    Bytes *fields = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        fields[i] = field_of(texts[i], delimiters[i], (int32_t)numbers[i]);
        if (RARELY(numbers[i] == 0))
            kernel_output_defer(output, i);
    }
}

/* Writes the result into `room`, and returns its size, or more than LONGEST_MADE_TEXT. */
static size_t replace_into(uint8_t *room, Bytes text, size_t at, Bytes from, Bytes to) {
    size_t size = 0;
    for (; at != NO_MATCH; at = bytes_find(text, from)) {
        if (size + at + to.size > LONGEST_MADE_TEXT)
            return SIZE_MAX;
        copy_with_slack(room + size, text.data, at);
        copy_with_slack(room + size + at, to.data, to.size);
        size += at + to.size;
        text = bytes_after(text, at + from.size);
    }
    if (size + text.size <= LONGEST_MADE_TEXT)
        copy_with_slack(room + size, text.data, text.size);
    return size + text.size;
}

void text_replace(KernelOutput *output, const Call *call) {
    const Bytes *texts = texts_of(call, 0), *froms = texts_of(call, 1), *tos = texts_of(call, 2);
    uint8_t room[LONGEST_MADE_TEXT + SLACK_BYTES];
    for (uint32_t i = 0; i < output->count; i++) {
        size_t first = find_delimiter(texts[i], froms[i]);
        ((Bytes *)output->result.values)[i] = texts[i];
        if (first == NO_MATCH)
            continue;
        size_t size = replace_into(room, texts[i], first, froms[i], tos[i]);
        uint8_t *made = make_text(output, i, size);
        if (made)
            copy_with_slack(made, room, size);
    }
}
