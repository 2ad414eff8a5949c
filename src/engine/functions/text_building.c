#include "engine/functions/text_building.h"

#include "base/utf8.h"

static inline Bytes piece_of(const Call *call, int arg, uint32_t row) {
    Bytes text = texts_of(call, arg)[row];
    return (Bytes){text.data, vector_flag(&call->args[arg].vector, row) ? 0 : text.size};
}

void text_concatenate(KernelOutput *output, const Call *call) {
    for (uint32_t i = 0; i < output->count; i++) {
        size_t size = 0;
        for (int arg = 0; arg < call->arg_count; arg++)
            size += piece_of(call, arg, i).size;
        uint8_t *to = make_text(output, i, size);
        for (int arg = 0; to && arg < call->arg_count; arg++) {
            Bytes piece = piece_of(call, arg, i);
            copy_with_slack(to, piece.data, piece.size);
            to += piece.size;
        }
    }
}

/* Text that is longer than the length is cut, and an empty fill pads nothing. */
static void pad(KernelOutput *output, const Call *call, bool pads_start) {
    for (uint32_t i = 0; i < output->count; i++) {
        Bytes text = texts_of(call, 0)[i], fill = texts_of(call, 2)[i];
        int64_t length = GREATER((int32_t)integers_of(call, 1)[i], 0),
                fill_length = (int64_t)utf8_length(fill);
        text.size = utf8_size_of_first(text, length);
        int64_t missing = fill_length ? GREATER(length - (int64_t)utf8_length(text), 0) : 0;
        size_t padding = missing ? (size_t)(missing / fill_length) * fill.size +
                                       utf8_size_of_first(fill, missing % fill_length)
                                 : 0;
        /* PostgreSQL refuses a huge length even where it would pad nothing. */
        uint8_t *made =
            make_text(output, i, length > LONGEST_MADE_TEXT ? SIZE_MAX : text.size + padding);
        if (!made)
            continue;
        memcpy(made + (pads_start ? padding : 0), text.data, text.size);
        uint8_t *to = made + (pads_start ? 0 : text.size);
        for (size_t done = 0, at = 0; done < padding; at = at + 1 < fill.size ? at + 1 : 0)
            to[done++] = fill.data[at];
    }
}

void text_pad_start(KernelOutput *output, const Call *call) {
    pad(output, call, true);
}

void text_pad_end(KernelOutput *output, const Call *call) {
    pad(output, call, false);
}

void text_backwards(KernelOutput *output, const Call *call) {
    for (uint32_t i = 0; i < output->count; i++) {
        Bytes text = texts_of(call, 0)[i];
        uint8_t *to = make_text(output, i, text.size);
        while (to && text.size > 0) {
            size_t size = text.data[text.size - 1] < 0x80 ? 1 : utf8_size_of_last(text, 1);
            text.size -= size;
            for (size_t at = 0; at < size; at++)
                *to++ = text.data[text.size + at];
        }
    }
}
