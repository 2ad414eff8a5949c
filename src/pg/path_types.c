#include "pg/path_types.h"

#include "catalog/pg_type.h"

#include "base/calendar.h"

#define DIGITS "0123456789"

/* Whether `text` starts like `form`, in which 0 stands for any digit. */
static bool has_form(const char *text, const char *form) {
    for (; *form; text++, form++)
        if (*form == '0' ? *text < '0' || *text > '9' : *text != *form)
            return false;
    return true;
}

static int number_at(const char *text) {
    return (int)strtol(text, NULL, 10);
}

static Oid type_of_point_in_time(const char *text) {
    CivilDate date = {number_at(text), number_at(text + 5), number_at(text + 8)};
    if (date.year < 1 || date.month < 1 || date.month > 12 ||
        calendar_date_of(calendar_days_of(date)).day != date.day)
        return TEXTOID;
    const char *time = text + strlen("0000-00-00");
    if (!*time)
        return DATEOID;
    if ((*time != ' ' && *time != 'T') || !has_form(++time, "00:00:00") || number_at(time) > 23 ||
        number_at(time + 3) > 59 || number_at(time + 6) > 59)
        return TEXTOID;
    const char *rest = time + strlen("00:00:00");
    if (has_form(rest, ".0"))
        rest += 1 + strspn(rest + 1, DIGITS);
    return !*rest ? TIMESTAMPOID : strcmp(rest, "Z") == 0 ? TIMESTAMPTZOID : TEXTOID;
}

static Oid type_of_number(const char *text) {
    text += *text == '-';
    size_t digits = strspn(text, DIGITS);
    /* 01 is a month and 0042 a bucket, but 01234 is a code whose zero matters. */
    if (digits == 0 || digits > NARROW_DIGITS || (digits > 4 && text[0] == '0'))
        return TEXTOID;
    if (!text[digits])
        return strtoll(text, NULL, 10) <= PG_INT32_MAX ? INT4OID : INT8OID;
    return has_form(text + digits, ".0") && !text[digits + 1 + strspn(text + digits + 1, DIGITS)]
               ? NUMERICOID
               : TEXTOID;
}

SqlType type_of_path_value(Bytes value) {
    const char *text = (const char *)value.data;
    if (value.size == 0)
        return (SqlType){InvalidOid};
    if (pg_strcasecmp(text, "true") == 0 || pg_strcasecmp(text, "false") == 0)
        return (SqlType){BOOLOID, -1};
    return (SqlType){
        has_form(text, "0000-00-00") ? type_of_point_in_time(text) : type_of_number(text), -1};
}
