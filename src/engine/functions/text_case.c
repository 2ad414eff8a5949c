#include "engine/functions/text_case.h"

#include "base/cpu.h"
#include "base/utf8.h"

typedef struct CaseForm {
    uint8_t bytes[LONGEST_CASE_FORM];
    int8_t size; /* 0 until the host has been asked, and -1 if it gave no form */
} CaseForm;

typedef uint8_t Block __attribute__((vector_size(32), aligned(1)));

/* Reads and writes whole blocks, so both sides need slack. */
ALWAYS_INLINE void change_ascii(uint8_t *to, Bytes text, uint8_t first_letter) {
    for (size_t at = 0; at < text.size; at += sizeof(Block)) {
        Block block = *(const Block *)(text.data + at);
        *(Block *)(to + at) = block ^ ((Block)((Block)(block - first_letter) < 26) & 0x20);
    }
}

ALWAYS_INLINE void change_all_ascii_body(const Bytes *texts, uint32_t count, uint8_t first_letter,
                                         uint8_t *to, Bytes *restrict changed) {
    for (uint32_t i = 0; i < count; to += texts[i++].size) {
        change_ascii(to, texts[i], first_letter);
        changed[i] = (Bytes){to, texts[i].size};
    }
}
CPU_DISPATCHED(void, change_all_ascii,
               (const Bytes *texts, uint32_t count, uint8_t first_letter, uint8_t *to,
                Bytes *changed),
               (texts, count, first_letter, to, changed))

/* The character must have at most three bytes. */
static CaseForm form_of(CaseChange *change, Bytes character) {
    unsigned code =
        character.size == 1 ? character.data[0] : character.data[0] & (0x7fU >> character.size);
    for (size_t i = 1; i < character.size; i++)
        code = code << 6 | (character.data[i] & 0x3fU);
    CaseForm **page = &change->known[code >> 8];
    if (!*page)
        *page = scratch_alloc_zeroed(change->memory, 256 * sizeof(CaseForm));
    CaseForm *form = *page + (code & 0xff);
    if (RARELY(form->size == 0)) {
        Bytes changed = change->of_character(change, character);
        form->size = changed.size ? (int8_t)changed.size : -1;
        for (size_t i = 0; i < changed.size; i++)
            form->bytes[i] = changed.data[i];
    }
    return *form;
}

/* Writes into `room`, and returns the size of the result, or more than LONGEST_MADE_TEXT. */
static size_t change_by_character(CaseChange *change, Bytes text, uint8_t *room) {
    size_t size = 0;
    while (text.size > 0 && size <= LONGEST_MADE_TEXT) {
        uint8_t lead = text.data[0];
        Bytes character = {text.data, lead < 0x80 ? 1 : lead < 0xe0 ? 2 : 3};
        if (lead >= 0xf0 || character.size > text.size)
            return SIZE_MAX;
        CaseForm form = form_of(change, character);
        if (form.size < 0)
            return SIZE_MAX;
        memcpy(room + size, &form, sizeof form);
        size += (size_t)form.size;
        text = bytes_after(text, character.size);
    }
    return size;
}

void text_change_case(KernelOutput *output, const Call *call) {
    CaseChange *change = call->setting;
    const Bytes *texts = texts_of(call, 0);
    uint8_t first_letter = change->makes_upper ? 'a' : 'A',
            room[LONGEST_MADE_TEXT + 2 * SLACK_BYTES];
    size_t total = 0;
    for (uint32_t i = 0; i < output->count; i++)
        total += texts[i].size;
    if (change->is_plain_for_ascii && total <= (size_t)output->count * LONGEST_MADE_TEXT &&
        utf8_all_ascii(texts, output->count)) {
        change_all_ascii(texts, output->count, first_letter, scratch_alloc(output->scratch, total),
                         output->result.values);
        return;
    }
    for (uint32_t i = 0; i < output->count; i++) {
        bool is_plain = change->is_plain_for_ascii && utf8_all_ascii(&texts[i], 1);
        /* A flagged text may be invalid, and the host would raise an error for its characters. */
        size_t size = vector_flag(&output->result, i) ? 0
                      : is_plain                      ? texts[i].size
                                                      : change_by_character(change, texts[i], room);
        uint8_t *made = make_text(output, i, size);
        if (made && is_plain)
            change_ascii(made, (Bytes){texts[i].data, size}, first_letter);
        else if (made)
            copy_with_slack(made, room, size);
    }
}
