#include "storage/http/s3_xml.h"

#include <expat.h>
#include <stdlib.h>

#include "storage/http/http_reply.h"
#include "storage/paths/url.h"

#define LONGEST_DOCUMENT (1 << 30)
#define SHORTEST_ENTRY (sizeof "<Contents><Key/></Contents>" - 1)

/* The children of the root element whose text is kept. */
typedef enum Field {
    FIELD_TRUNCATED,
    FIELD_TOKEN,
    FIELD_ENCODING,
    FIELD_CODE,
    FIELD_REGION,
    FIELD_UPLOAD,
    FIELD_KEY_ID,
    FIELD_SECRET,
    FIELD_SESSION,
    FIELD_EXPIRY,
    FIELD_COUNT
} Field;

static const char *const FIELD_NAMES[FIELD_COUNT] = {
    "IsTruncated", "NextContinuationToken", "EncodingType",    "Code",         "Region",
    "UploadId",    "AccessKeyId",           "SecretAccessKey", "SessionToken", "Expiration"};

/*
 * The state of one parse. All memory is allocated beforehand, so that no error can be raised inside
 * expat's callbacks. The texts of all elements go one after another into a buffer of the document's
 * size, which ends at `room_end`.
 */
typedef struct Document {
    XML_Parser parser;
    const char *root; /* if it is NULL, any will do, and fields may be at any depth */
    int depth;
    char *text, *text_end; /* of the current element */
    const char *room_end;
    const char *fields[FIELD_COUNT];
    S3Entry entry, *entries;
    size_t count, room;
} Document;

static void refuse(Document *document) {
    XML_StopParser(document->parser, XML_FALSE);
}

/* Refuses a DOCTYPE, since its entities could make the text longer than the document. */
static void start_doctype(void *document, const char *name, const char *system, const char *public,
                          int has_subset) {
    refuse(document);
}

static void start_element(void *argument, const char *name, const char **attributes) {
    Document *document = argument;
    document->text_end = document->text;
    if (++document->depth == 1 && document->root && strcmp(name, document->root) != 0)
        refuse(document);
    if (document->depth == 2)
        document->entry = (S3Entry){.size = -1, .is_prefix = strcmp(name, "CommonPrefixes") == 0};
}

static void add_text(void *argument, const char *text, int size) {
    Document *document = argument;
    if (size >= document->room_end - document->text_end) {
        refuse(document);
        return;
    }
    memcpy(document->text_end, text, (size_t)size);
    document->text_end += size;
}

static int64_t size_of(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= 18 && !text[digits] ? strtoll(text, NULL, 10) : -1;
}

static void end_element(void *argument, const char *name) {
    Document *document = argument;
    S3Entry *entry = &document->entry;
    const char *text = document->text;
    if (document->text_end == document->room_end) {
        refuse(document);
        return;
    }
    *document->text_end++ = '\0';
    document->text = document->text_end;

    /* The root has depth 1, the entries and fields 2, and an entry's members 3. */
    int depth = document->depth--;
    if (depth == 3 && strcmp(name, entry->is_prefix ? "Prefix" : "Key") == 0)
        entry->key = text;
    if (depth == 3 && strcmp(name, "ETag") == 0)
        entry->etag = text;
    if (depth == 3 && strcmp(name, "Size") == 0)
        entry->size = size_of(text);
    if (depth == 3 && strcmp(name, "LastModified") == 0)
        entry->modified = http_time_of(text, "%Y-%m-%dT%H:%M:%S");
    if (depth != 2 && document->root)
        return;
    for (int field = 0; field < FIELD_COUNT; field++)
        if (strcmp(name, FIELD_NAMES[field]) == 0)
            document->fields[field] = text;
    if (!entry->is_prefix && strcmp(name, "Contents") != 0)
        return;
    if (entry->key && document->count < document->room)
        document->entries[document->count++] = *entry;
    else
        refuse(document);
}

static bool parse(Document *document, const char *root, Bytes bytes, Scratch *memory) {
    if (bytes.size == 0 || bytes.size > LONGEST_DOCUMENT)
        return false;
    char *text = scratch_alloc(memory, bytes.size);
    size_t room = bytes.size / SHORTEST_ENTRY;
    *document = (Document){.root = root,
                           .text = text,
                           .text_end = text,
                           .room_end = text + bytes.size,
                           .entries = SCRATCH_ARRAY(memory, S3Entry, room),
                           .room = room};
    XML_Parser parser = document->parser = XML_ParserCreate("UTF-8");
    if (!parser)
        return false;
    XML_SetUserData(parser, document);
    XML_SetStartDoctypeDeclHandler(parser, start_doctype);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    bool is_sound =
        XML_Parse(parser, (const char *)bytes.data, (int)bytes.size, XML_TRUE) == XML_STATUS_OK;
    XML_ParserFree(parser);
    return is_sound;
}

static bool field_is(const Document *document, Field field, const char *value) {
    return document->fields[field] && strcmp(document->fields[field], value) == 0;
}

bool s3_xml_read_page(Bytes bytes, Scratch *memory, S3Page *page) {
    Document document;
    if (!parse(&document, "ListBucketResult", bytes, memory))
        return false;
    const char *token = document.fields[FIELD_TOKEN];
    bool is_last = field_is(&document, FIELD_TRUNCATED, "false");
    if (!is_last && (!token || !*token))
        return false;

    *page = (S3Page){document.entries, document.count, is_last ? NULL : token};
    for (size_t i = 0; i < page->count && field_is(&document, FIELD_ENCODING, "url"); i++) {
        Bytes key = url_decode(bytes_of_string(page->entries[i].key), true, memory);
        if (memchr(key.data, '\0', key.size))
            return false;
        page->entries[i].key = (const char *)key.data;
    }
    return true;
}

static const char *as_word(const char *text) {
    return text && url_is_word(text, "-.") ? text : NULL;
}

S3Error s3_xml_read_error(Bytes bytes, Scratch *memory) {
    Document document;
    if (!parse(&document, "Error", bytes, memory))
        return (S3Error){0};
    return (S3Error){as_word(document.fields[FIELD_CODE]), as_word(document.fields[FIELD_REGION])};
}

const char *s3_xml_read_upload_id(Bytes bytes, Scratch *memory) {
    Document document;
    const char *id = parse(&document, "InitiateMultipartUploadResult", bytes, memory)
                         ? document.fields[FIELD_UPLOAD]
                         : NULL;
    return id && *id ? id : NULL;
}

/* S3 sends white space to keep the connection alive while it joins the parts. */
bool s3_xml_is_completion(Bytes bytes, Scratch *memory) {
    while (bytes.size > 0 && bytes.data[0] <= ' ')
        bytes = bytes_after(bytes, 1);
    return parse(&(Document){0}, "CompleteMultipartUploadResult", bytes, memory);
}

RoleReply s3_xml_read_role_reply(Bytes bytes, Scratch *memory) {
    Document document;
    if (!parse(&document, NULL, bytes, memory))
        return (RoleReply){0};
    const char *const *fields = document.fields;
    return (RoleReply){{fields[FIELD_KEY_ID], fields[FIELD_SECRET], fields[FIELD_SESSION]},
                       fields[FIELD_EXPIRY],
                       as_word(fields[FIELD_CODE])};
}
