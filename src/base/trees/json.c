#include "base/trees/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define REPLACEMENT_CHARACTER 0xfffd

static const char ESCAPE_LETTERS[] = "\"\\/bfnrt", ESCAPED_BYTES[] = "\"\\/\b\f\n\r\t";

typedef struct Parser {
    const uint8_t *at, *end;
    Scratch *memory;
    int nodes;
} Parser;

static void skip_space(Parser *parser) {
    while (
        parser->at < parser->end && *parser->at <= ' ' &&
        (*parser->at == ' ' || *parser->at == '\n' || *parser->at == '\r' || *parser->at == '\t'))
        parser->at++;
}

static bool take_byte(Parser *parser, uint8_t wanted) {
    bool is_there = parser->at < parser->end && *parser->at == wanted;
    parser->at += is_there;
    return is_there;
}

static bool take_symbol(Parser *parser, uint8_t wanted) {
    skip_space(parser);
    return take_byte(parser, wanted);
}

static bool take_word(Parser *parser, const char *word) {
    bool is_there = bytes_start_with((Bytes){parser->at, (size_t)(parser->end - parser->at)},
                                     bytes_of_string(word));
    parser->at += is_there ? strlen(word) : 0;
    return is_there;
}

/* Consumes a backslash, a u and four digits. Returns -1, and consumes nothing, if they are not
 * there. */
static int take_code_unit(Parser *parser) {
    char digits[5] = {0};
    if (parser->end - parser->at < 6 || memcmp(parser->at, "\\u", 2) != 0 ||
        strspn(memcpy(digits, parser->at + 2, 4), "0123456789abcdefABCDEF") != 4)
        return -1;
    parser->at += 6;
    return (int)strtol(digits, NULL, 16);
}

static int take_code_point(Parser *parser) {
    int first = take_code_unit(parser);
    if (first < 0xd800 || first >= 0xe000)
        return first;
    Parser ahead = *parser;
    int second = first < 0xdc00 ? take_code_unit(&ahead) : -1;
    if (second < 0xdc00 || second >= 0xe000)
        return REPLACEMENT_CHARACTER;
    *parser = ahead;
    return 0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00);
}

static uint8_t *put_utf8(uint8_t *to, int code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (uint8_t)(leads[more] | code >> (6 * more));
    while (more-- > 0)
        *to++ = (uint8_t)(0x80 | (code >> (6 * more) & 0x3f));
    return to;
}

/* No escape is shorter than what it stands for, so the string's own length is room enough. */
static bool unescape(Bytes *string, Scratch *memory) {
    Parser parser = {string->data, string->data + string->size};
    uint8_t *start = scratch_alloc(memory, string->size), *to = start;
    while (parser.at < parser.end) {
        if (*parser.at != '\\') {
            *to++ = *parser.at++;
        } else if (parser.at[1] == '"') {
            *to++ = '"';
            parser.at += 2;
        } else if (parser.at[1] == 'u') {
            int code = take_code_point(&parser);
            if (code < 0)
                return false;
            to = put_utf8(to, code);
        } else {
            const char *letter = memchr(ESCAPE_LETTERS, parser.at[1], sizeof ESCAPE_LETTERS - 1);
            if (!letter)
                return false;
            *to++ = (uint8_t)ESCAPED_BYTES[letter - ESCAPE_LETTERS];
            parser.at += 2;
        }
    }
    *string = (Bytes){start, (size_t)(to - start)};
    return true;
}

/* The opening quote has been consumed. */
static bool take_string(Parser *parser, Bytes *string) {
    const uint8_t *at = parser->at, *end = parser->end;
    bool has_escapes = false;
    for (; at < end && *at != '"'; at++) {
        if (*at == '\\') {
            has_escapes = true;
            at += at + 1 < end;
        }
    }
    *string = (Bytes){parser->at, (size_t)(at - parser->at)};
    parser->at = at;
    return take_byte(parser, '"') && (!has_escapes || unescape(string, parser->memory));
}

static bool take_digits(Parser *parser) {
    const uint8_t *start = parser->at;
    while (parser->at < parser->end && *parser->at >= '0' && *parser->at <= '9')
        parser->at++;
    return parser->at > start;
}

static bool take_number(Parser *parser, Tree *tree) {
    const uint8_t *start = parser->at;
    bool is_negative = take_byte(parser, '-'), is_integer = true;
    if (!take_digits(parser))
        return false;
    for (const uint8_t *digit = start + is_negative; is_integer && digit < parser->at; digit++)
        is_integer = !__builtin_mul_overflow(tree->integer, 10, &tree->integer) &&
                     !__builtin_add_overflow(
                         tree->integer, is_negative ? '0' - *digit : *digit - '0', &tree->integer);
    const uint8_t *end_of_integer = parser->at;
    if (take_byte(parser, '.') && !take_digits(parser))
        return false;
    if (take_byte(parser, 'e') || take_byte(parser, 'E')) {
        if (!take_byte(parser, '+'))
            take_byte(parser, '-');
        if (!take_digits(parser))
            return false;
    }
    tree->kind = is_integer && parser->at == end_of_integer ? TREE_INTEGER : TREE_NUMERAL;
    if (tree->kind == TREE_NUMERAL)
        tree->bytes = (Bytes){start, (size_t)(parser->at - start)};
    return true;
}

static Tree *take_value(Parser *parser, int depth);

static bool take_children(Parser *parser, Tree *parent, int depth) {
    uint8_t closer = parent->kind == TREE_OBJECT ? '}' : ']';
    Tree **link = &parent->first;
    if (take_symbol(parser, closer))
        return true;
    do {
        Bytes name = {0};
        if (parent->kind == TREE_OBJECT &&
            !(take_symbol(parser, '"') && take_string(parser, &name) && take_symbol(parser, ':')))
            return false;
        if (!(*link = take_value(parser, depth + 1)))
            return false;
        (*link)->name = name;
        link = &(*link)->next;
    } while (take_symbol(parser, ','));
    return take_byte(parser, closer);
}

static Tree *take_value(Parser *parser, int depth) {
    skip_space(parser);
    if (parser->at == parser->end || depth > MAX_DOCUMENT_DEPTH || ++parser->nodes > MAX_TREE_NODES)
        return NULL;
    Tree *tree = tree_create(TREE_NULL, parser->memory);
    switch (*parser->at) {
    case '"':
        parser->at++;
        tree->kind = TREE_STRING;
        return take_string(parser, &tree->bytes) ? tree : NULL;
    case '{':
    case '[':
        tree->kind = *parser->at++ == '{' ? TREE_OBJECT : TREE_ARRAY;
        return take_children(parser, tree, depth) ? tree : NULL;
    case 't':
    case 'f':
        tree->kind = TREE_BOOLEAN;
        tree->integer = *parser->at == 't';
        return take_word(parser, tree->integer ? "true" : "false") ? tree : NULL;
    case 'n':
        return take_word(parser, "null") ? tree : NULL;
    default:
        return take_number(parser, tree) ? tree : NULL;
    }
}

Tree *json_take(Bytes *text, Scratch *memory) {
    if (text->size == 0)
        return NULL;
    Parser parser = {text->data, text->data + text->size, memory};
    /* Some editors start a file with a byte order mark. */
    take_word(&parser, "\xef\xbb\xbf");
    Tree *tree = take_value(&parser, 0);
    skip_space(&parser);
    *text = bytes_after(*text, (size_t)(parser.at - text->data));
    return tree;
}

const Tree *json_parse(Bytes text, const char *what, const char *file, Scratch *memory) {
    const Tree *tree = json_take(&text, memory);
    if (!tree || text.size > 0)
        host_fail(FAIL_CORRUPT, place_of_file(file), "%s is not valid JSON", what);
    return tree;
}

static void write_text(ByteBuffer *out, const char *text) {
    buffer_append(out, text, strlen(text));
}

static void write_string(Bytes string, ByteBuffer *out) {
    write_text(out, "\"");
    for (size_t i = 0; i < string.size; i++) {
        uint8_t byte = string.data[i];
        char escape[8];
        if (byte >= ' ' && byte != '"' && byte != '\\')
            *BUFFER_PUSH(out, uint8_t) = byte;
        else
            buffer_append(out, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", byte));
    }
    write_text(out, "\"");
}

static void write_children(const Tree *parent, ByteBuffer *out) {
    write_text(out, parent->kind == TREE_OBJECT ? "{" : "[");
    FOR_EACH_IN_TREE (child, parent) {
        if (parent->kind == TREE_OBJECT) {
            write_string(child->name, out);
            write_text(out, ":");
        }
        json_write(child, out);
        write_text(out, child->next ? "," : "");
    }
    write_text(out, parent->kind == TREE_OBJECT ? "}" : "]");
}

void json_write(const Tree *tree, ByteBuffer *out) {
    char number[32] = "null";
    if (tree->kind == TREE_INTEGER)
        snprintf(number, sizeof number, "%lld", (long long)tree->integer);
    if (tree->kind == TREE_REAL && isfinite(tree->real))
        snprintf(number, sizeof number, "%.17g", tree->real);
    if (tree->kind >= TREE_ARRAY)
        write_children(tree, out);
    else if (tree->kind == TREE_STRING)
        write_string(tree->bytes, out);
    else if (tree->kind == TREE_NUMERAL)
        buffer_append(out, tree->bytes.data, tree->bytes.size);
    else
        write_text(out, tree->kind != TREE_BOOLEAN ? number : tree->integer ? "true" : "false");
}
