#include "engine/kernels/date_fields.h"

#include "engine/kernels/kernel_output.h"

/* 2000-01-01 was a Saturday. */
static int64_t days_since_monday(int64_t day) {
    return floor_modulo(day + 5, 7);
}

/* The second, hour, month and so on that holds a time. */
typedef struct Stretch {
    int64_t start, end;
} Stretch;

static Stretch stretch_of_length(int64_t micros, int64_t length) {
    int64_t start = floor_divide(micros, length) * length;
    return (Stretch){start, start + length};
}

static Stretch stretch_around(DateField field, int64_t micros) {
    int64_t day = floor_divide(micros, MICROS_PER_DAY);
    switch (field) {
    case DATE_SECOND:
        return stretch_of_length(micros, MICROS_PER_SECOND);
    case DATE_MINUTE:
        return stretch_of_length(micros, MICROS_PER_MINUTE);
    case DATE_HOUR:
        return stretch_of_length(micros, MICROS_PER_HOUR);
    case DATE_DAY:
        return stretch_of_length(micros, MICROS_PER_DAY);
    case DATE_WEEK:
        day -= days_since_monday(day);
        return (Stretch){day * MICROS_PER_DAY, (day + 7) * MICROS_PER_DAY};
    default:
        break;
    }
    CivilDate date = calendar_date_of(day);
    int months = field == DATE_MONTH ? 1 : field == DATE_QUARTER ? 3 : 12;
    int first = (date.month - 1) / months * months, next = first + months;
    return (Stretch){calendar_days_of((CivilDate){date.year, first + 1, 1}) * MICROS_PER_DAY,
                     calendar_days_of((CivilDate){date.year + next / 12, next % 12 + 1, 1}) *
                         MICROS_PER_DAY};
}

static bool truncate_in_zone(DateField field, TimeZone *zone, int64_t instant, Stretch *last,
                             int64_t *result) {
    int64_t local;
    if (!zone_to_local(zone, instant, &local))
        return false;
    if (local < last->start || local >= last->end)
        *last = stretch_around(field, local);
    /*
     * For units below a day, the result keeps the input's offset from UTC. For a day or more, the
     * offset is looked up again at the truncated time.
     */
    if (field >= DATE_DAY)
        return zone_to_instant(zone, last->start, result);
    *result = instant - (local - last->start);
    return micros_in_range(*result);
}

Vector date_truncate(DateField field, TimeZone *zone, const Vector *input, uint32_t count,
                     Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, input->flags, count, scratch);
    const int64_t *in = input->values;
    int64_t *out = output.result.values;
    /* Neighbouring rows tend to be near in time, so the last stretch is tried first. */
    Stretch last = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!zone && in[i] >= last.start && in[i] < last.end) {
            out[i] = last.start;
            continue;
        }
        out[i] = in[i];
        /* Within a year of either end of the timestamps' range, a stretch may lie outside it. */
        bool is_safe = in[i] >= FIRST_MICROS + 366 * MICROS_PER_DAY &&
                       in[i] < END_MICROS - 366 * MICROS_PER_DAY;
        if (is_safe && !zone) {
            last = stretch_around(field, in[i]);
            out[i] = last.start;
        } else if (!micros_infinite(in[i]) &&
                   !(is_safe && truncate_in_zone(field, zone, in[i], &last, &out[i]))) {
            kernel_output_defer(&output, i);
        }
    }
    return output.result;
}

static int64_t day_of_year(int64_t day) {
    return day - calendar_days_of((CivilDate){calendar_date_of(day).year, 1, 1}) + 1;
}

int64_t date_field_of_day(DateField field, int64_t day) {
    switch (field) {
    case DATE_DAY_OF_WEEK:
        return (days_since_monday(day) + 1) % 7;
    case DATE_ISO_DAY_OF_WEEK:
        return days_since_monday(day) + 1;
    case DATE_DAY_OF_YEAR:
        return day_of_year(day);
    /* An ISO week belongs to the year of its Thursday. */
    case DATE_WEEK:
        return (day_of_year(day - days_since_monday(day) + 3) + 6) / 7;
    case DATE_ISO_YEAR:
        return date_field_of_day(DATE_YEAR, day - days_since_monday(day) + 3);
    default:
        break;
    }
    CivilDate date = calendar_date_of(day);
    if (field == DATE_YEAR)
        /* There is no year 0: the year before 1 is -1. */
        return date.year > 0 ? date.year : date.year - 1;
    return field == DATE_DAY ? date.day : field == DATE_MONTH ? date.month : (date.month + 2) / 3;
}

/*
 * Neighbouring rows tend to be near in time, so a whole batch often lies within one field's
 * stretch.
 */
static bool extract_at_once(DateField field, const int64_t *in, KernelOutput *output) {
    if (field < DATE_DAY || output->count == 0 || in[0] < 0 || in[0] > -FIRST_MICROS)
        return false;
    Stretch stretch = stretch_around(field <= DATE_YEAR ? field : DATE_DAY, in[0]);
    if (in[output->count - 1] >= stretch.end ||
        !integers_within(in, output->count, stretch.start, stretch.end - 1))
        return false;
    kernel_output_scale(output, in, 0, date_field_of_day(field, in[0] / MICROS_PER_DAY));
    return true;
}

Vector date_extract(DateField field, const Vector *input, uint32_t count, Scratch *scratch) {
    KernelOutput output = kernel_output_allocate(FORM_INT, input->flags, count, scratch);
    if (extract_at_once(field, input->values, &output))
        return output.result;
    int64_t *out = output.result.values, last_day = INT64_MIN, last_value = 0;
    for (uint32_t i = 0; i < count; i++) {
        int64_t micros = ((const int64_t *)input->values)[i];
        if (RARELY(!micros_in_range(micros))) {
            kernel_output_defer(&output, i);
            micros = 0;
        }
        int64_t day = floor_divide(micros, MICROS_PER_DAY), time = micros - day * MICROS_PER_DAY;
        switch (field) {
        case DATE_SECOND:
            out[i] = time % MICROS_PER_MINUTE;
            break;
        case DATE_MINUTE:
            out[i] = time / MICROS_PER_MINUTE % 60;
            break;
        case DATE_HOUR:
            out[i] = time / MICROS_PER_HOUR;
            break;
        default:
            if (day != last_day)
                last_value = date_field_of_day(field, day);
            last_day = day;
            out[i] = last_value;
        }
    }
    return output.result;
}
