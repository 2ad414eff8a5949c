#include <math.h>
#include <time.h>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/letter_case.h"
#include "base/utf8.h"
#include "base/vector.h"
#include "check.h"

static Bytes text_of(const char *text) {
    return scratch_copy(test_memory, bytes_of_string(text));
}

TEST(calendar_agrees_with_the_c_library) {
    for (int64_t day = FIRST_DAY; day < 4000000; day += 1 + (int64_t)(test_random() % 60)) {
        time_t seconds = (day + DAYS_FROM_1970_TO_2000) * 86400;
        struct tm expected;
        CivilDate date = calendar_date_of(day);
        gmtime_r(&seconds, &expected);
        CHECK(date.year == expected.tm_year + 1900 && date.month == expected.tm_mon + 1 &&
              date.day == expected.tm_mday);
        CHECK(calendar_days_of(date) == day);
    }
}

TEST(julian_days_keep_their_names) {
    int64_t reform = calendar_days_of((CivilDate){1582, 10, 15});
    CHECK(calendar_relabel_julian(reform - 1) == calendar_days_of((CivilDate){1582, 10, 4}));
    CHECK(calendar_relabel_julian(calendar_days_of((CivilDate){0, 12, 30})) ==
          calendar_days_of((CivilDate){1, 1, 1}));
}

TEST(ascii_check_sees_every_position) {
    for (size_t size = 0; size < 150; size++) {
        uint8_t *text = memset(scratch_alloc(test_memory, size + 1), 'a', size + 1);
        for (size_t odd = 0; odd <= size; odd++) {
            text[odd] = odd % 2 ? 0x80 : 0;
            CHECK(utf8_all_ascii(&(Bytes){text, size}, 1) == (odd == size));
            text[odd] = 1;
        }
    }
}

TEST(utf8_refuses_what_unicode_does) {
    const char *const invalid[] = {"\x80",         "\xc0\xaf",         "\xe0\x9f\xbf",
                                   "\xed\xa0\x80", "\xf4\x90\x80\x80", "abcdefgh\xe6\x9d"};
    for (int i = 0; i < COUNT_OF(invalid); i++) {
        CHECK(!utf8_is_valid(text_of(invalid[i])));
        CHECK(utf8_is_valid(utf8_repair(text_of(invalid[i]), test_memory)));
    }
    CHECK(utf8_is_valid(text_of("\xed\x9f\xbf\xf4\x8f\xbf\xbf")));
    CHECK(bytes_equal(utf8_repair(text_of("a\xe6\x9dz"), test_memory), text_of("a\xef\xbf\xbdz")));
}

TEST(names_fold_in_several_scripts) {
    char name[] = "ÉTÉ_Ωμ_ЁЖ_Łx×";
    CHECK(caseless_equal(text_of(name), text_of("été_ωμ_ёж_łX×")));
    CHECK(caseless_hash(text_of(name)) == caseless_hash(text_of("été_ωμ_ёж_łX×")));
    CHECK(!caseless_equal(text_of("é"), text_of("è")));
    lower_case_in_place(name);
    CHECK(strcmp(name, "été_ωμ_ёж_łx×") == 0);
}

static Bytes big_endian(int64_t value, size_t size) {
    uint8_t *bytes = scratch_alloc(test_memory, size);
    for (size_t i = size; i-- > 0; value >>= 8)
        bytes[i] = (uint8_t)value;
    return (Bytes){bytes, size};
}

TEST(big_endian_decimals_of_unequal_length) {
    for (int i = 0; i < 5000; i++) {
        int64_t a = (int64_t)test_random() >> test_random() % 64,
                b = (int64_t)test_random() >> test_random() % 64;
        Bytes x = big_endian(a, 8 + test_random() % 20), y = big_endian(b, 8 + test_random() % 20);
        Int128 value;
        CHECK(THREE_WAY(decimal_compare_big_endian(x, y), 0) == THREE_WAY(a, b));
        CHECK(decimal_from_big_endian(x, &value) && value == a);
    }
}

TEST(half_floats) {
    CHECK(half_float_value(0x3c00) == 1 && half_float_value(0xfbff) == -65504 &&
          half_float_value(1) == 0x1p-24);
    CHECK(isinf(half_float_value(0x7c00)) && isnan(half_float_value(0x7e00)) &&
          signbit(half_float_value(0x8000)));
}

TEST(masks_become_indexes) {
    for (uint32_t count = 0; count <= BATCH_ROWS; count += 1 + count / 8) {
        uint8_t mask[BATCH_ROWS];
        uint16_t indexes[BATCH_ROWS + 8];
        for (uint32_t i = 0; i < count; i++)
            mask[i] = test_random() & 1;
        uint32_t found = mask_to_indexes(mask, count, indexes), next = 0;
        for (uint32_t i = 0; i < count; i++)
            CHECK(!mask[i] || indexes[next++] == i);
        CHECK(next == found);
    }
}
