#include "lake/delta/delta_statistics.h"

#include <math.h>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/trees/json.h"
#include "lake/snapshot/plain_values.h"

/* These are in days since 1970. */
#define START_OF_1583 (-141349)
#define START_OF_1920 (-18263)
#define START_OF_1973 1096

static const Bytes NO_BOUND;

static const Tree *value_of(const Tree *values, const TableSchema *schema,
                            const SchemaNode *field) {
    return field->parent ? tree_find(value_of(values, schema, field->parent),
                                     notes_of(schema, field)->stored_name)
                         : values;
}

static bool real_of(const Tree *value, double *number) {
    *number = (double)value->integer;
    return value->kind == TREE_INTEGER ||
           (value->kind == TREE_NUMERAL && real_parse(value->bytes, number) && isfinite(*number));
}

/* deltalake writes a decimal's bounds as doubles, or without a scale clamps them to 64 bits. */
static Bytes decimal_bound(const SchemaNode *field, double number, int direction, Scratch *memory) {
    if (field->meaning.scale == 0 && fabs(number) == 0x1p63)
        return NO_BOUND;
    double scaled = number * (double)decimal_power(field->meaning.scale);
    scaled += direction * fabs(scaled) * 1e-14;
    scaled = direction > 0 ? floor(scaled) : ceil(scaled);
    return fabs(scaled) < 1e38 ? plain_of_integer(field, (Int128)scaled, memory) : NO_BOUND;
}

/*
 * Bounds are cut to milliseconds, and a zone's offset to minutes. Zones had seconds in their
 * offsets until 1972, and some of the oldest were within a minute of UTC. Before 1583, calendars
 * differ.
 */
static Bytes moment_bound(const SchemaNode *field, Bytes text, int direction, Scratch *memory) {
    Moment moment;
    if (!moment_parse(text, &moment) || moment.days < START_OF_1583)
        return NO_BOUND;
    if (field->meaning.kind == LOGICAL_TIMESTAMP) {
        moment.nanos += direction > 0 ? 999999 : 0;
        if (moment.days < (moment.has_offset ? START_OF_1973 : START_OF_1920))
            moment.nanos += MICROS_PER_MINUTE * 1000 * direction;
    }
    return plain_of_moment(field, moment, memory);
}

/* A maximum may be cut short, and end in a character that its writer took for the highest. */
static Bytes text_bound(Bytes text, int direction, Scratch *memory) {
    static const char *const fillers[] = {"\x7f", "\xef\xbf\xbd", "\xf4\x8f\xbf\xbf"};
    for (int i = 0; i < COUNT_OF(fillers); i++)
        if (bytes_end_with(text, bytes_of_string(fillers[i])))
            text.size -= strlen(fillers[i]);
    return direction > 0 ? bound_above_prefix(text, memory) : scratch_copy(memory, text);
}

/* `direction` is 1 for a maximum, and -1 for a minimum. */
static Bytes bound_of(const SchemaNode *field, const Tree *value, int direction, Scratch *memory) {
    LogicalKind kind = field->meaning.kind;
    double number;
    if (!value)
        return NO_BOUND;
    if (kind == LOGICAL_DECIMAL)
        return real_of(value, &number) ? decimal_bound(field, number, direction, memory) : NO_BOUND;
    /* The shortest digits of a float are not its value as a double, to which it may be widened. */
    if (leaf_is_float(field))
        return real_of(value, &number)
                   ? plain_of_real(field, number + direction * (fabs(number) * 0x1p-22 + 0x1p-149),
                                   memory)
                   : NO_BOUND;
    if (kind == LOGICAL_DATE || kind == LOGICAL_TIMESTAMP)
        return value->kind == TREE_STRING ? moment_bound(field, value->bytes, direction, memory)
                                          : NO_BOUND;
    if (kind == LOGICAL_STRING)
        return value->kind == TREE_STRING ? text_bound(value->bytes, direction, memory) : NO_BOUND;
    return value->kind == TREE_INTEGER || value->kind == TREE_BOOLEAN
               ? plain_of_integer(field, value->integer, memory)
               : NO_BOUND;
}

static int64_t count_of(const Tree *value) {
    return value && value->kind == TREE_INTEGER ? value->integer : ABSENT;
}

/* Deleted rows may be in the counts. They still tell rightly if no row is NULL, or if all are. */
void delta_read_statistics(const DataFile *file, const SchemaNode *field, Statistics *statistics,
                           Scratch *scratch) {
    TableSnapshot *snapshot = file->snapshot;
    const TableSchema *schema = &snapshot->schema;
    const Tree *all = json_take(&(Bytes){file->statistics.data, file->statistics.size}, scratch);
    statistics->min =
        bound_of(field, value_of(tree_find(all, bytes_of_string("minValues")), schema, field), -1,
                 &snapshot->memory);
    statistics->max =
        bound_of(field, value_of(tree_find(all, bytes_of_string("maxValues")), schema, field), 1,
                 &snapshot->memory);
    statistics->value_count = count_of(tree_find(all, bytes_of_string("numRecords")));
    statistics->null_count =
        count_of(value_of(tree_find(all, bytes_of_string("nullCount")), schema, field));
}
