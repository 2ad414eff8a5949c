#include "pg/inference/path_types.h"

#include "catalog/pg_type.h"

#include "base/calendar.h"
#include "base/hash.h"

#define DIGITS "0123456789"

/* Tells whether `text` starts like `form`, in which 0 stands for any digit. */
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
    /*
     * Up to four digits, a leading zero is taken as padding, as in month 01 or bucket 0042. A
     * longer value such as 01234 is taken as a code whose zero matters, and so as text.
     */
    if (digits == 0 || digits > NARROW_DIGITS || (digits > 4 && text[0] == '0'))
        return TEXTOID;
    if (!text[digits])
        return strtoll(text, NULL, 10) <= PG_INT32_MAX ? INT4OID : INT8OID;
    return has_form(text + digits, ".0") && !text[digits + 1 + strspn(text + digits + 1, DIGITS)]
               ? NUMERICOID
               : TEXTOID;
}

static Oid type_of_value(const char *text) {
    if (pg_strcasecmp(text, "true") == 0 || pg_strcasecmp(text, "false") == 0)
        return BOOLOID;
    return has_form(text, "0000-00-00") ? type_of_point_in_time(text) : type_of_number(text);
}

/*
 * Tells whether some number is shorter than one with a leading zero. Padding gives all numbers one
 * width, as in 01 to 12. So 0800 beside 800 is not padded, but is a code.
 */
static bool is_padded_unevenly(PathTypeGuess *guess, const char *number) {
    number += *number == '-';
    int digits = (int)strspn(number, DIGITS);
    guess->fewest_digits = guess->fewest_digits ? Min(guess->fewest_digits, digits) : digits;
    if (digits > 1 && *number == '0')
        guess->padded_digits = Max(guess->padded_digits, digits);
    return guess->fewest_digits < guess->padded_digits;
}

typedef struct Spelling {
    uint64 value; /* a hash of the number without zeros at the end of its fraction */
    size_t length;
} Spelling;

/*
 * Tells whether the same number has been seen in another spelling. Versions such as 1.1 and 1.10
 * would become equal as numbers, so they must stay text.
 */
static bool is_spelled_twice(PathTypeGuess *guess, Bytes number) {
    if (!guess->spellings) {
        HASHCTL control = {
            .keysize = sizeof(uint64), .entrysize = sizeof(Spelling), .hcxt = CurrentMemoryContext};
        guess->spellings = hash_create("parquet_fdw numbers in paths", 64, &control,
                                       HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
    }
    Bytes shortest = number;
    if (memchr(number.data, '.', number.size)) {
        while (shortest.data[shortest.size - 1] == '0')
            shortest.size--;
        shortest.size -= shortest.data[shortest.size - 1] == '.';
    }
    uint64 value = hash_of_bytes(shortest);
    bool found;
    Spelling *spelling = hash_search(guess->spellings, &value, HASH_ENTER, &found);
    if (!found)
        spelling->length = number.size;
    return spelling->length != number.size;
}

void path_type_consider(PathTypeGuess *guess, Bytes text) {
    if (text.size == 0 || guess->type.id == TEXTOID)
        return;
    SqlType type = {type_of_value((const char *)text.data), -1};
    bool is_number = type.id == INT4OID || type.id == INT8OID || type.id == NUMERICOID;
    if (is_number &&
        (is_padded_unevenly(guess, (const char *)text.data) || is_spelled_twice(guess, text)))
        type.id = TEXTOID;
    guess->type = OidIsValid(guess->type.id) ? common_type(guess->type, type) : type;
}
