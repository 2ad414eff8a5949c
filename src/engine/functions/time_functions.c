#include "engine/functions/time_functions.h"

#include <math.h>

#include "base/calendar.h"

/* Later years, and those before Christ, are rare enough to be left to the host. */
#define LAST_PLAIN_YEAR 200000

static bool move_by_months(int64_t day, int64_t months, int64_t *moved) {
    CivilDate date = calendar_date_of(day);
    months = (int32_t)months + date.year * 12 + date.month - 1;
    date.year = floor_divide(months, 12);
    date.month = (int)floor_modulo(months, 12) + 1;
    if (date.year < 1 || date.year > LAST_PLAIN_YEAR)
        return false;
    date.day = LESSER(date.day, calendar_days_in_month(date));
    *moved = calendar_days_of(date);
    return true;
}

void time_add_months(KernelOutput *output, const Call *call) {
    const int64_t *in = integers_of(call, 0), *months = integers_of(call, 1);
    int64_t *out = output->result.values, last_day = INT64_MIN, moved = 0;
    bool has_result = false;
    for (uint32_t i = 0; i < output->count; i++) {
        int64_t day = floor_divide(in[i], MICROS_PER_DAY);
        if (day != last_day || months[i] != months[i - 1])
            has_result = move_by_months(last_day = day, months[i], &moved);
        out[i] = moved * MICROS_PER_DAY + floor_modulo(in[i], MICROS_PER_DAY);
        if (RARELY(!has_result || !micros_in_range(in[i])))
            kernel_output_defer(output, i);
    }
}

void time_bin(KernelOutput *output, const Call *call) {
    const int64_t *in = integers_of(call, 0);
    int64_t *out = output->result.values, stride = integers_of(call, 1)[0],
            origin = integers_of(call, 2)[0], start = END_MICROS;
    for (uint32_t i = 0; i < output->count; i++) {
        int64_t distance;
        if (in[i] > start && in[i] < END_MICROS &&
            (uint64_t)in[i] - (uint64_t)start < (uint64_t)stride) {
            out[i] = start;
            continue;
        }
        bool is_safe = micros_in_range(in[i]) &&
                       !__builtin_sub_overflow(in[i], origin, &distance) &&
                       !__builtin_sub_overflow(in[i], floor_modulo(distance, stride), &start) &&
                       micros_in_range(start);
        out[i] = start = is_safe ? start : END_MICROS;
        /*
         * Older minor releases put the very start of a bin before the origin into the bin before.
         */
        if (RARELY(!is_safe || (start == in[i] && start < origin)))
            kernel_output_defer(output, i);
    }
}

void time_as_epoch(KernelOutput *output, const Call *call) {
    const int64_t *in = integers_of(call, 0), last = INT64_MAX - MICROS_FROM_1970_TO_2000 - 1;
    uint32_t count = output->count;
    if (call->type.id == TYPE_FLOAT8)
        for (uint32_t i = 0; i < count; i++)
            ((double *)output->result.values)[i] =
                (double)(LESSER(in[i], last) + MICROS_FROM_1970_TO_2000) / MICROS_PER_SECOND;
    else
        for (uint32_t i = 0; i < count; i++)
            ((Int128 *)output->result.values)[i] = (Int128)in[i] + MICROS_FROM_1970_TO_2000;
    if (integers_within(in, count, FIRST_MICROS, last))
        return;
    for (uint32_t i = 0; i < count; i++)
        if (in[i] < FIRST_MICROS || in[i] > last)
            kernel_output_defer(output, i);
}

void time_of_epoch(KernelOutput *output, const Call *call) {
    const double *seconds = reals_of(call, 0),
                 shift = (double)MICROS_FROM_1970_TO_2000 / MICROS_PER_SECOND;
    int64_t *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        double micros = rint((seconds[i] - shift) * MICROS_PER_SECOND);
        bool fits = micros > (double)FIRST_MICROS && micros < (double)END_MICROS;
        out[i] = fits ? (int64_t)micros : 0;
        if (RARELY(!fits))
            kernel_output_defer(output, i);
    }
}

void time_of_day(KernelOutput *output, const Call *call) {
    const int64_t *in = integers_of(call, 0);
    int64_t *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        out[i] = floor_modulo(in[i], MICROS_PER_DAY);
        if (RARELY(!micros_in_range(in[i])))
            kernel_output_defer(output, i);
    }
}

void date_of_fields(KernelOutput *output, const Call *call) {
    int64_t *out = output->result.values;
    for (uint32_t i = 0; i < output->count; i++) {
        CivilDate date = {integers_of(call, 0)[i], (int)integers_of(call, 1)[i],
                          (int)integers_of(call, 2)[i]};
        bool exists = date.year >= 1 && date.year <= LAST_PLAIN_YEAR && calendar_has_date(date);
        out[i] = exists ? calendar_days_of(date) : 0;
        if (RARELY(!exists))
            kernel_output_defer(output, i);
    }
}
