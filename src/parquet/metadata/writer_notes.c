#include "parquet/metadata/writer_notes.h"

#include "parquet/metadata/writer_quirks.h"

void writer_notes_add(void *notes, Bytes key, Bytes value) {
    static const struct {
        const char *key;
        size_t offset;
    } known[] = {{"org.apache.spark.version", offsetof(WriterNotes, spark_version)},
                 {"org.apache.spark.sql.parquet.row.metadata", offsetof(WriterNotes, spark_schema)},
                 {"org.apache.spark.timeZone", offsetof(WriterNotes, spark_zone)},
                 {"org.apache.spark.legacyDateTime", offsetof(WriterNotes, spark_legacy_times)},
                 {"org.apache.spark.legacyINT96", offsetof(WriterNotes, spark_legacy_int96)},
                 {"writer.model.name", offsetof(WriterNotes, model_name)},
                 {"writer.date.proleptic", offsetof(WriterNotes, is_proleptic)}};
    for (int i = 0; i < COUNT_OF(known); i++)
        if (bytes_equal(key, bytes_of_string(known[i].key)))
            *(Bytes *)((char *)notes + known[i].offset) = value.data ? value : bytes_of_string("");
}

static bool names_utc(Bytes zone) {
    static const char *const names[] = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z", "+00:00"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (bytes_equal(zone, bytes_of_string(names[i])))
            return true;
    return false;
}

static LegacyCalendar calendar_of_spark(const WriterNotes *notes) {
    int64_t version = notes->spark_version.data ? version_number(notes->spark_version) : INT64_MAX;
    bool in_times = notes->spark_legacy_times.data || version < VERSION(3, 0, 0);
    return (LegacyCalendar){in_times, in_times,
                            notes->spark_legacy_int96.data || version < VERSION(3, 1, 0),
                            notes->spark_zone.data && !names_utc(notes->spark_zone)};
}

/*
 * Every Java writer names its object model, such as "avro", and Hive gives its version as that
 * name. Hive's dates are Julian before 3.1, and later versions say which calendar they use. Its
 * INT96 timestamps are always Julian.
 */
LegacyCalendar writer_notes_calendar(const WriterNotes *notes) {
    LegacyCalendar calendar = calendar_of_spark(notes);
    int64_t hive_version = version_number(notes->model_name);
    if (notes->is_proleptic.data)
        calendar.in_dates |= bytes_equal(notes->is_proleptic, bytes_of_string("false"));
    else
        calendar.in_dates |= hive_version > 0 && hive_version < VERSION(3, 1, 0);
    calendar.in_int96 |= hive_version > 0;
    return calendar;
}

static bool is_bare_binary(const SchemaNode *node) {
    return node->physical == PHYSICAL_BYTE_ARRAY && node->meaning.kind == LOGICAL_NONE;
}

/*
 * A variant has the binary fields "metadata" and "value". A shredded one also has "typed_value",
 * and then its "value" is optional.
 */
static bool is_laid_out_as_variant(const SchemaNode *group) {
    const SchemaNode *metadata = NULL, *value = NULL, *typed_value = NULL;
    FOR_EACH_CHILD (child, group) {
        metadata = node_is_named(child, "metadata") ? child : metadata;
        value = node_is_named(child, "value") ? child : value;
        typed_value = node_is_named(child, "typed_value") ? child : typed_value;
    }
    return group->child_count == (typed_value ? 3 : 2) && metadata && is_bare_binary(metadata) &&
           metadata->repetition == REPETITION_REQUIRED && value && is_bare_binary(value) &&
           value->repetition == (typed_value ? REPETITION_OPTIONAL : REPETITION_REQUIRED);
}

bool writer_notes_mark_variants(const WriterNotes *notes, Schema *schema) {
    Bytes type_name = bytes_of_string("\"variant\""), stated = notes->spark_schema;
    bool may_have_variants =
        stated.data ? memmem(stated.data, stated.size, type_name.data, type_name.size) != NULL
                    : notes->spark_version.data != NULL;
    bool has_marked = false;
    for (int i = 1; may_have_variants && i < schema->node_count; i++) {
        SchemaNode *node = &schema->nodes[i];
        if (node->meaning.kind != LOGICAL_NONE || !is_laid_out_as_variant(node))
            continue;
        node->meaning = (LogicalType){.kind = LOGICAL_VARIANT, .variant_version = ABSENT};
        has_marked = true;
    }
    return has_marked;
}
