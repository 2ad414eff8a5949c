#include "engine/functions/text_parts.h"

#include "base/utf8.h"

void text_lengths(KernelOutput *output, const Call *call) {
    const Bytes *texts = texts_of(call, 0);
    int64_t *lengths = output->result.values;
    if (utf8_all_ascii(texts, output->count))
        text_sizes(output, call);
    else
        for (uint32_t i = 0; i < output->count; i++)
            lengths[i] = (int64_t)utf8_length(texts[i]);
}

void text_sizes(KernelOutput *output, const Call *call) {
    const Bytes *texts = texts_of(call, 0);
    int64_t *sizes = output->result.values;
    for (uint32_t i = 0; i < output->count; i++)
        sizes[i] = (int64_t)texts[i].size;
}

/* In ASCII text, which most is, each character is one byte. */
ALWAYS_INLINE size_t size_of_first(Bytes text, int64_t count, bool is_ascii) {
    return is_ascii ? LESSER(text.size, (size_t)GREATER(count, 0))
                    : utf8_size_of_first(text, count);
}

ALWAYS_INLINE size_t size_of_last(Bytes text, int64_t count, bool is_ascii) {
    return is_ascii ? LESSER(text.size, (size_t)count) : utf8_size_of_last(text, count);
}

/* A negative count says how many characters to leave out at the other end. */
void text_starts(KernelOutput *output, const Call *call) {
    const Bytes *texts = texts_of(call, 0);
    Bytes *parts = output->result.values;
    bool is_ascii = utf8_all_ascii(texts, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        int64_t count = (int32_t)integers_of(call, 1)[i];
        parts[i] = (Bytes){texts[i].data,
                           count >= 0 ? size_of_first(texts[i], count, is_ascii)
                                      : texts[i].size - size_of_last(texts[i], -count, is_ascii)};
    }
}

void text_ends(KernelOutput *output, const Call *call) {
    const Bytes *texts = texts_of(call, 0);
    Bytes *parts = output->result.values;
    bool is_ascii = utf8_all_ascii(texts, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        int64_t count = (int32_t)integers_of(call, 1)[i];
        parts[i] = bytes_after(texts[i],
                               count >= 0 ? texts[i].size - size_of_last(texts[i], count, is_ascii)
                                          : size_of_first(texts[i], -count, is_ascii));
        /* PostgreSQL negates this count in 32 bits, and so has an answer of its own. */
        if (RARELY(count == INT32_MIN))
            kernel_output_defer(output, i);
    }
}

/*
 * The places before the first character count towards the length, and a negative one is an error.
 */
void text_middles(KernelOutput *output, const Call *call) {
    const Bytes *texts = texts_of(call, 0);
    const int64_t *starts = integers_of(call, 1),
                  *counts = call->arg_count > 2 ? integers_of(call, 2) : NULL;
    Bytes *parts = output->result.values;
    bool is_ascii = utf8_all_ascii(texts, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        int64_t skipped = (int32_t)starts[i] - 1LL;
        parts[i] = bytes_after(texts[i], size_of_first(texts[i], skipped, is_ascii));
        if (!counts)
            continue;
        parts[i].size = size_of_first(parts[i], (int32_t)counts[i] + LESSER(skipped, 0), is_ascii);
        if (RARELY(counts[i] < 0))
            kernel_output_defer(output, i);
    }
}

static bool is_among(Bytes character, Bytes set) {
    if (character.size == 1 && set.size == 1)
        return character.data[0] == set.data[0];
    return memmem(set.data, set.size, character.data, character.size) != NULL;
}

static void trim(KernelOutput *output, const Call *call, bool trims_start, bool trims_end) {
    Bytes *parts = output->result.values, set = bytes_of_string(" ");
    for (uint32_t i = 0; i < output->count; i++) {
        Bytes text = texts_of(call, 0)[i];
        size_t size;
        set = call->arg_count > 1 ? texts_of(call, 1)[i] : set;
        /* The work grows with the product of the two sizes, and could not be cancelled. */
        if (RARELY(set.size > LONGEST_MADE_TEXT)) {
            defer_text(output, i);
            continue;
        }
        while (trims_start && (size = utf8_size_of_first(text, 1)) &&
               is_among((Bytes){text.data, size}, set))
            text = bytes_after(text, size);
        while (trims_end && (size = utf8_size_of_last(text, 1)) &&
               is_among(bytes_after(text, text.size - size), set))
            text.size -= size;
        parts[i] = text;
    }
}

void text_trim_start(KernelOutput *output, const Call *call) {
    trim(output, call, true, false);
}

void text_trim_end(KernelOutput *output, const Call *call) {
    trim(output, call, false, true);
}

void text_trim(KernelOutput *output, const Call *call) {
    trim(output, call, true, true);
}
