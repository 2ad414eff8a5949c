#include "engine/functions/time_text.h"

#include "engine/kernels/date_fields.h"

/* The years 1 to 9999. */
#define FIRST_PLAIN_DAY INT64_C(-730119)
#define END_PLAIN_DAY INT64_C(2921940)

#define LONGEST_FORMAT 128

/* The first seven are ordered from the coarsest to the finest. */
typedef enum Part {
    PART_YEAR,
    PART_MONTH,
    PART_DAY,
    PART_HOUR,
    PART_MINUTE,
    PART_SECOND,
    PART_MICROS,
    PART_MILLIS,
    PART_HOUR_OF_12,
    PART_HALF_OF_DAY,
    PART_SHORT_YEAR,
    PART_ISO_YEAR,
    PART_QUARTER,
    PART_ISO_WEEK,
    PART_WEEK_OF_YEAR,
    PART_DAY_OF_YEAR,
    PART_DAY_OF_WEEK,
    PART_ISO_DAY_OF_WEEK,
    PART_MONTH_NAME,
    PART_DAY_NAME,
    PART_LITERAL,
    PART_UNSUPPORTED
} Part;

typedef struct Pattern {
    const char *name;
    Part part;
    int width;
} Pattern;

/* A name stands before those that start it. Each may also be written in lower case. */
static const Pattern PATTERNS[] = {{"YYYY", PART_YEAR, 4},        {"YY", PART_SHORT_YEAR, 2},
                                   {"IYYY", PART_ISO_YEAR, 4},    {"Q", PART_QUARTER, 1},
                                   {"MONTH", PART_MONTH_NAME, 9}, {"Month", PART_MONTH_NAME, 9},
                                   {"MON", PART_MONTH_NAME, 3},   {"Mon", PART_MONTH_NAME, 3},
                                   {"MM", PART_MONTH, 2},         {"IW", PART_ISO_WEEK, 2},
                                   {"WW", PART_WEEK_OF_YEAR, 2},  {"DAY", PART_DAY_NAME, 9},
                                   {"Day", PART_DAY_NAME, 9},     {"DY", PART_DAY_NAME, 3},
                                   {"Dy", PART_DAY_NAME, 3},      {"DDD", PART_DAY_OF_YEAR, 3},
                                   {"DD", PART_DAY, 2},           {"D", PART_DAY_OF_WEEK, 1},
                                   {"IDDD", PART_UNSUPPORTED},    {"ID", PART_ISO_DAY_OF_WEEK, 1},
                                   {"HH24", PART_HOUR, 2},        {"HH12", PART_HOUR_OF_12, 2},
                                   {"HH", PART_HOUR_OF_12, 2},    {"MI", PART_MINUTE, 2},
                                   {"SSSS", PART_UNSUPPORTED},    {"SS", PART_SECOND, 2},
                                   {"MS", PART_MILLIS, 3},        {"US", PART_MICROS, 6},
                                   {"AM", PART_HALF_OF_DAY, 2},   {"PM", PART_HALF_OF_DAY, 2}};

static const char *const MONTH_NAMES[] = {"January",   "February", "March",    "April",
                                          "May",       "June",     "July",     "August",
                                          "September", "October",  "November", "December"};
static const char *const DAY_NAMES[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                        "Thursday", "Friday", "Saturday"};

typedef struct FormatItem {
    Part part;
    int width;
    bool is_unpadded;
    uint8_t spelling[2]; /* a literal's byte; or the first letters, whose case a name follows */
} FormatItem;

struct TimeFormat {
    int count;
    size_t most_bytes;
    int64_t unit; /* times that are equal in whole units of so many microseconds give equal text */
    FormatItem items[LONGEST_FORMAT];
};

static bool is_letter(uint8_t byte) {
    return (uint8_t)((byte | 0x20) - 'a') < 26;
}

/* Takes `name` from the start of the text, if it stands there as it is or all in lower case. */
static bool take_name(Bytes *text, const char *name) {
    size_t size = strlen(name);
    bool is_same = text->size >= size, is_lower = is_same;
    for (size_t i = 0; i < size && (is_same || is_lower); i++) {
        is_same &= text->data[i] == (uint8_t)name[i];
        is_lower &= text->data[i] == (name[i] | 0x20);
    }
    if (is_same || is_lower)
        *text = bytes_after(*text, size);
    return is_same || is_lower;
}

static FormatItem take_pattern(Bytes *text) {
    bool is_unpadded = take_name(text, "FM");
    const uint8_t *start = text->data;
    for (const Pattern *pattern = PATTERNS; pattern < PATTERNS + COUNT_OF(PATTERNS); pattern++)
        if (take_name(text, pattern->name))
            return (FormatItem){pattern->part,
                                pattern->width,
                                is_unpadded && pattern->part != PART_MILLIS &&
                                    pattern->part != PART_MICROS,
                                {start[0], start[pattern->name[1] != '\0']}};
    return (FormatItem){PART_UNSUPPORTED};
}

static int64_t unit_of(Part part) {
    if (part == PART_MILLIS || part == PART_MICROS)
        return 1;
    if (part == PART_SECOND || part == PART_MINUTE)
        return part == PART_SECOND ? MICROS_PER_SECOND : MICROS_PER_MINUTE;
    return part >= PART_HOUR && part <= PART_HALF_OF_DAY ? MICROS_PER_HOUR : MICROS_PER_DAY;
}

TimeFormat *time_format_parse(Bytes text, Scratch *memory) {
    /* An empty format gives NULL, and a backslash has rules of its own. */
    if (text.size == 0 || text.size > LONGEST_FORMAT || memchr(text.data, '\\', text.size))
        return NULL;
    TimeFormat *format = SCRATCH_ARRAY(memory, TimeFormat, 1);
    *format = (TimeFormat){.unit = MICROS_PER_DAY};
    for (bool is_quoted = false; text.size > 0;) {
        uint8_t first = text.data[0];
        FormatItem item = {PART_LITERAL, 1, .spelling = {first}};
        if (!is_quoted && is_letter(first))
            item = take_pattern(&text);
        else
            text = bytes_after(text, 1);
        if (item.part == PART_UNSUPPORTED)
            return NULL;
        is_quoted ^= first == '"';
        if (first == '"')
            continue;
        format->items[format->count++] = item;
        format->most_bytes += (size_t)item.width;
        format->unit = LESSER(format->unit, unit_of(item.part));
    }
    return format;
}

bool time_format_keeps_order(const TimeFormat *format) {
    Part next = PART_YEAR;
    for (const FormatItem *item = format->items; item < format->items + format->count; item++) {
        if (item->part == PART_LITERAL)
            continue;
        if (item->part != next || item->is_unpadded || next > PART_MICROS)
            return false;
        next++;
    }
    return true;
}

typedef struct Moment {
    int64_t day, time;
    CivilDate date;
} Moment;

/* Moves to a clock time, and returns false if its year is not a plain one. */
static bool move_to(Moment *moment, int64_t micros) {
    int64_t day = floor_divide(micros, MICROS_PER_DAY);
    if (day < FIRST_PLAIN_DAY || day >= END_PLAIN_DAY)
        return false;
    if (day != moment->day)
        moment->date = calendar_date_of(moment->day = day);
    moment->time = micros - day * MICROS_PER_DAY;
    return true;
}

static int64_t number_of(Part part, const Moment *at) {
    switch (part) {
    case PART_YEAR:
        return at->date.year;
    case PART_MONTH:
        return at->date.month;
    case PART_DAY:
        return at->date.day;
    case PART_HOUR:
        return at->time / MICROS_PER_HOUR;
    case PART_MINUTE:
        return at->time / MICROS_PER_MINUTE % 60;
    case PART_SECOND:
        return at->time / MICROS_PER_SECOND % 60;
    case PART_MICROS:
        return at->time % MICROS_PER_SECOND;
    case PART_MILLIS:
        return at->time % MICROS_PER_SECOND / 1000;
    case PART_HOUR_OF_12:
        return (at->time / MICROS_PER_HOUR + 11) % 12 + 1;
    case PART_SHORT_YEAR:
        return at->date.year % 100;
    case PART_ISO_YEAR:
        return date_field_of_day(DATE_ISO_YEAR, at->day);
    case PART_QUARTER:
        return (at->date.month + 2) / 3;
    case PART_ISO_WEEK:
        return date_field_of_day(DATE_WEEK, at->day);
    case PART_WEEK_OF_YEAR:
        return (date_field_of_day(DATE_DAY_OF_YEAR, at->day) + 6) / 7;
    case PART_DAY_OF_YEAR:
        return date_field_of_day(DATE_DAY_OF_YEAR, at->day);
    case PART_DAY_OF_WEEK:
        return date_field_of_day(DATE_DAY_OF_WEEK, at->day) + 1;
    default:
        return date_field_of_day(DATE_ISO_DAY_OF_WEEK, at->day);
    }
}

ALWAYS_INLINE uint8_t *write_digits(uint8_t *to, int64_t number, int width) {
    uint32_t rest = (uint32_t)number;
    for (int i = width - 1; i >= 0; i--, rest /= 10)
        to[i] = (uint8_t)('0' + rest % 10);
    return to + width;
}

static uint8_t *write_name(uint8_t *to, const char *name, const FormatItem *item) {
    int size = LESSER((int)strlen(name), item->width);
    for (int i = 0; i < size; i++)
        *to++ = (uint8_t)((name[i] & ~0x20) | (item->spelling[i > 0] & 0x20));
    for (int i = size; i < item->width && !item->is_unpadded; i++)
        *to++ = ' ';
    return to;
}

static uint8_t *write_item(uint8_t *to, const FormatItem *item, const Moment *at) {
    switch (item->part) {
    case PART_LITERAL:
        *to = item->spelling[0];
        return to + 1;
    case PART_MONTH_NAME:
        return write_name(to, MONTH_NAMES[at->date.month - 1], item);
    case PART_DAY_NAME:
        return write_name(to, DAY_NAMES[date_field_of_day(DATE_DAY_OF_WEEK, at->day)], item);
    case PART_HALF_OF_DAY:
        return write_name(to, at->time < MICROS_PER_DAY / 2 ? "AM" : "PM", item);
    default: {
        int64_t number = number_of(item->part, at);
        return write_digits(to, number,
                            item->is_unpadded ? digits_in((UInt128)number) : item->width);
    }
    }
}

void time_format(KernelOutput *output, const Call *call) {
    const TimeFormat *format = call->setting;
    const int64_t *in = integers_of(call, 0);
    Bytes *out = output->result.values, last = {0};
    Moment moment = {END_PLAIN_DAY};
    int64_t start = 0, end = 0; /* of the times that give the text `last` */
    for (uint32_t i = 0; i < output->count; i++) {
        if (in[i] < start || in[i] >= end) {
            if (RARELY(!move_to(&moment, in[i]))) {
                defer_text(output, i);
                continue;
            }
            uint8_t *text = scratch_alloc(output->scratch, format->most_bytes), *to = text;
            for (int item = 0; item < format->count; item++)
                to = write_item(to, &format->items[item], &moment);
            last = (Bytes){text, (size_t)(to - text)};
            start = in[i] - moment.time % format->unit;
            end = start + format->unit;
        }
        out[i] = last;
    }
}

void time_as_iso_text(KernelOutput *output, const Call *call) {
    static const char separators[] = "--T::.";
    static const int widths[] = {4, 2, 2, 2, 2, 2, 6};
    const int64_t *in = integers_of(call, 0);
    bool is_date = call->args[0].type.id == TYPE_DATE;
    Moment moment = {END_PLAIN_DAY};
    for (uint32_t i = 0; i < output->count; i++) {
        int64_t micros = in[i];
        if (RARELY((is_date && __builtin_mul_overflow(in[i], MICROS_PER_DAY, &micros)) ||
                   !move_to(&moment, micros))) {
            defer_text(output, i);
            continue;
        }
        bool has_fraction = moment.time % MICROS_PER_SECOND != 0;
        Part last = is_date ? PART_DAY : has_fraction ? PART_MICROS : PART_SECOND;
        uint8_t *text = scratch_alloc(output->scratch, sizeof "2000-01-01T00:00:00.000000"),
                *to = text;
        for (Part part = PART_YEAR; part <= last; part++) {
            to = write_digits(to, number_of(part, &moment), widths[part]);
            *to++ = (uint8_t)separators[part];
        }
        for (to--; has_fraction && to[-1] == '0';)
            to--;
        ((Bytes *)output->result.values)[i] = (Bytes){text, (size_t)(to - text)};
    }
}

static bool take_byte(Bytes *text, uint8_t byte) {
    bool is_next = text->size > 0 && text->data[0] == byte;
    *text = bytes_after(*text, is_next);
    return is_next;
}

/* Takes exactly `width` digits, whose number must be below `end`. */
static bool take_digits(Bytes *text, size_t width, int end, int *number) {
    *number = 0;
    for (size_t i = 0; i < width; i++) {
        if (i == text->size || (uint8_t)(text->data[i] - '0') > 9)
            return false;
        *number = *number * 10 + text->data[i] - '0';
    }
    *text = bytes_after(*text, width);
    return *number < end;
}

static bool take_time_of_day(Bytes *text, int64_t *time) {
    int hour, minute, second, digit;
    if (!take_digits(text, 2, 24, &hour) || !take_byte(text, ':') ||
        !take_digits(text, 2, 60, &minute) || !take_byte(text, ':') ||
        !take_digits(text, 2, 60, &second))
        return false;
    *time = hour * MICROS_PER_HOUR + minute * MICROS_PER_MINUTE + second * MICROS_PER_SECOND;
    if (!take_byte(text, '.'))
        return true;
    int64_t worth = MICROS_PER_SECOND;
    while (worth > 1 && take_digits(text, 1, 10, &digit))
        *time += digit * (worth /= 10);
    return worth < MICROS_PER_SECOND;
}

static bool take_offset(Bytes *text, int64_t *offset) {
    int hours = 0, minutes = 0;
    bool is_negative = false;
    if (!take_byte(text, 'Z') && (!(take_byte(text, '+') || (is_negative = take_byte(text, '-'))) ||
                                  !take_digits(text, 2, 16, &hours) ||
                                  (take_byte(text, ':') && !take_digits(text, 2, 60, &minutes))))
        return false;
    *offset = (hours * MICROS_PER_HOUR + minutes * MICROS_PER_MINUTE) * (is_negative ? -1 : 1);
    return true;
}

static bool read_iso_text(Bytes text, TypeId type, TimeZone *zone, int64_t *value) {
    CivilDate date;
    int year;
    int64_t time = 0, offset = 0;
    if (!take_digits(&text, 4, 10000, &year) || !take_byte(&text, '-') ||
        !take_digits(&text, 2, 13, &date.month) || !take_byte(&text, '-') ||
        !take_digits(&text, 2, 32, &date.day))
        return false;
    date.year = year;
    if (year == 0 || !calendar_has_date(date) ||
        (text.size > 0 &&
         !((take_byte(&text, 'T') || take_byte(&text, ' ')) && take_time_of_day(&text, &time))))
        return false;
    bool has_offset = text.size > 0;
    if (has_offset && (!take_offset(&text, &offset) || text.size > 0))
        return false;
    *value = calendar_days_of(date);
    if (type == TYPE_DATE)
        return true;
    *value = *value * MICROS_PER_DAY + time - (type == TYPE_TIMESTAMPTZ ? offset : 0);
    return type == TYPE_TIMESTAMP || has_offset || zone_to_instant(zone, *value, value);
}

void time_of_iso_text(KernelOutput *output, const Call *call) {
    int64_t *out = memset(output->result.values, 0, output->count * sizeof *out);
    for (uint32_t i = 0; i < output->count; i++)
        if (!read_iso_text(texts_of(call, 0)[i], call->type.id, call->setting, &out[i]))
            kernel_output_defer(output, i);
}
