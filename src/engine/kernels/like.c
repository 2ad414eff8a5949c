#include "engine/kernels/like.h"

#include "base/byte_search.h"
#include "base/utf8.h"

LikePattern *like_compile(Bytes pattern, Scratch *memory) {
    LikePattern *like = scratch_alloc_zeroed(memory, sizeof *like);
    uint8_t *text = scratch_alloc_zeroed(memory, pattern.size),
            *wild = scratch_alloc_zeroed(memory, pattern.size);
    LikePiece *piece = like->pieces = SCRATCH_ARRAY(memory, LikePiece, pattern.size + 1);
    *piece = (LikePiece){{text, 0}};
    like->prefix.data = text;

    for (size_t i = 0, used = 0; i < pattern.size; i++) {
        uint8_t c = pattern.data[i];
        if (c == '%') {
            *++piece = (LikePiece){{text + used, 0}};
            continue;
        }
        if (c == '\\' && ++i == pattern.size)
            return NULL;
        if (c == '_') {
            wild[used] = 1;
            piece->wild = wild + (piece->text.data - text);
            like->has_single_wildcards = true;
        }
        text[used++] = pattern.data[i];
        piece->text.size++;
        like->prefix.size += piece == like->pieces && !piece->wild;
    }
    like->piece_count = (int)(piece - like->pieces) + 1;
    return like;
}

/* Returns the number of bytes that `piece` matches at the start of `text`, or NO_MATCH. */
static size_t match_at_start(const LikePiece *piece, Bytes text) {
    if (!piece->wild)
        return bytes_start_with(text, piece->text) ? piece->text.size : NO_MATCH;
    size_t at = 0;
    for (size_t i = 0; i < piece->text.size; i++) {
        if (at == text.size || (!piece->wild[i] && text.data[at] != piece->text.data[i]))
            return NO_MATCH;
        at++;
        while (piece->wild[i] && at < text.size && utf8_is_continuation(text.data[at]))
            at++;
    }
    return at;
}

/*
 * Returns the end of the first match of a piece, which must not be empty, or NO_MATCH. With
 * `must_end_text`, only a match that reaches the end of `text` counts.
 */
static size_t search_with_wildcards(const LikePiece *piece, Bytes text, bool must_end_text) {
    for (size_t at = 0; at < text.size; at++) {
        if (at % 4096 == 4095)
            host_poll();
        size_t size = utf8_is_continuation(text.data[at])
                          ? NO_MATCH
                          : match_at_start(piece, bytes_after(text, at));
        if (size != NO_MATCH && (!must_end_text || at + size == text.size))
            return at + size;
    }
    return NO_MATCH;
}

static size_t search(const LikePiece *piece, Bytes text) {
    if (piece->text.size == 0)
        return 0;
    if (piece->text.size > text.size)
        return NO_MATCH;
    if (piece->wild)
        return search_with_wildcards(piece, text, false);
    size_t start = bytes_find(text, piece->text);
    return start == NO_MATCH ? NO_MATCH : start + piece->text.size;
}

static bool matches(const LikePattern *like, Bytes text) {
    const LikePiece *piece = like->pieces, *last = piece + like->piece_count - 1;
    size_t end = piece->text.size ? match_at_start(piece, text) : 0;
    if (piece == last)
        return end == text.size;

    /* The earliest match of each piece leaves the most room for the rest. */
    while (end != NO_MATCH) {
        text = bytes_after(text, end);
        if (++piece == last) {
            if (last->wild)
                return search_with_wildcards(last, text, true) != NO_MATCH;
            return text.size >= last->text.size &&
                   bytes_equal(bytes_after(text, text.size - last->text.size), last->text);
        }
        end = search(piece, text);
    }
    return false;
}

Vector like_apply(const LikePattern *pattern, const Vector *input, uint32_t count,
                  Scratch *scratch) {
    Vector result = vector_allocate(FORM_INT, count, scratch);
    for (uint32_t i = 0; i < count; i++)
        ((int64_t *)result.values)[i] = matches(pattern, ((const Bytes *)input->values)[i]);
    result.flags = input->flags;
    return result;
}
