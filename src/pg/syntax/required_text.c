#include "pg/syntax/required_text.h"

#include "base/byte_search.h"
#include "base/utf8.h"

static bool is_one_of(uint8_t byte, const char *set) {
    return byte != 0 && strchr(set, byte) != NULL;
}

/* Returns the size of the bracket expression that starts `rest`, or 0 if that is hard to tell. */
static size_t size_of_brackets(Bytes rest) {
    size_t at = 1 + (rest.size > 1 && rest.data[1] == '^');
    for (size_t first = at; at < rest.size; at += 1 + (rest.data[at] == '\\')) {
        if (rest.data[at] == '[' || (rest.data[at] == '\\' && rest.data[at + 1] == 'c'))
            return 0;
        if (rest.data[at] == ']' && at > first)
            return at + 1;
    }
    return 0;
}

/*
 * Returns the size of the next atom or quantifier, or 0 if that is hard to tell. `literal` is set
 * to the character that it stands for, or to nothing.
 */
static size_t size_of_atom(Bytes rest, Bytes *literal) {
    uint8_t first = rest.data[0];
    *literal = (Bytes){0};
    if (first == '[')
        return size_of_brackets(rest);
    if (first == '{') {
        size_t inside = strspn((const char *)rest.data + 1, "0123456789,");
        return inside > 0 && rest.data[1] != ',' && rest.data[inside + 1] == '}' ? inside + 2 : 0;
    }
    if (first == '\\') {
        if (is_one_of(rest.data[1], "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ "))
            *literal = (Bytes){rest.data + 1, 1};
        /* Other escapes, such as those of a character's number, go on for further bytes. */
        return literal->size || is_one_of(rest.data[1], "dDsSwWmMyYAZnrt") ? 2 : 0;
    }
    if (!is_one_of(first, ".^$*+?()|"))
        *literal = (Bytes){rest.data, utf8_size_of_first(rest, 1)};
    return GREATER(literal->size, 1);
}

/* Text at the start is worth most, since statistics can rule it out. */
static bool is_better(RequiredText a, RequiredText b) {
    return a.text.size > 0 && !b.is_at_start && (a.is_at_start || a.text.size > b.text.size);
}

RequiredText required_text_of(Bytes pattern, Scratch *memory) {
    const RequiredText nothing = {0};
    /* The copy ends in a NUL byte, so that looking one byte ahead is safe. */
    Bytes rest = scratch_copy(memory, pattern);
    /* These two set options, which may change the meaning of everything. */
    if (bytes_start_with(rest, bytes_of_string("***")) ||
        bytes_start_with(rest, bytes_of_string("(?")) ||
        bytes_find(rest, bytes_of_string("(?#")) != NO_MATCH)
        return nothing;

    uint8_t *literals = scratch_alloc(memory, pattern.size);
    RequiredText best = nothing, run = {{literals}, rest.data[0] == '^', .is_sufficient = true};
    rest = bytes_after(rest, run.is_at_start);
    for (int depth = 0; rest.size > 0;) {
        Bytes literal;
        uint8_t first = rest.data[0];
        size_t size = size_of_atom(rest, &literal);
        if (size == 0 || (first == '|' && depth == 0))
            return nothing;
        depth += (first == '(') - (first == ')');
        rest = bytes_after(rest, size);
        if (literal.size > 0 && depth == 0 && !is_one_of(rest.data[0], "*+?{")) {
            literals = (uint8_t *)memcpy(literals, literal.data, literal.size) + literal.size;
            run.text.size += literal.size;
        } else if (first == '$' && rest.size == 0) {
            run.is_at_end = true;
        } else {
            run.is_sufficient = false;
            best = is_better(run, best) ? run : best;
            run = (RequiredText){{literals}};
        }
    }
    return is_better(run, best) ? run : best;
}
