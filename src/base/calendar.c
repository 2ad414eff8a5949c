#include "base/calendar.h"

/* Years are counted from March here, so that a leap day is the last day of its year. */
#define DAYS_TO_MARCH_2000 60
#define DAYS_IN_4_YEARS 1461
#define DAYS_IN_400_YEARS 146097
/* The Julian calendar is this many days behind the Gregorian one in 2000. */
#define JULIAN_LAG_DAYS 13

/* From March on, the lengths of months repeat every five months, which have 153 days. */
static CivilDate date_in_march_year(int64_t year, int64_t day_of_year) {
    int month = (int)((5 * day_of_year + 2) / 153);
    int day = (int)(day_of_year - (153 * month + 2) / 5 + 1);
    return month < 10 ? (CivilDate){year, month + 3, day} : (CivilDate){year + 1, month - 9, day};
}

/*
 * Returns the date `days` after March 1 of `first_year`, supposing that every fourth year is a leap
 * year. That holds in the Julian calendar, and within a century of the Gregorian one.
 */
static CivilDate date_in_plain_cycles(int64_t first_year, int64_t days) {
    int64_t quarters = 4 * days + 3;
    return date_in_march_year(first_year + floor_divide(quarters, DAYS_IN_4_YEARS),
                              floor_modulo(quarters, DAYS_IN_4_YEARS) / 4);
}

CivilDate calendar_date_of(int64_t days) {
    int64_t quarters = 4 * (days - DAYS_TO_MARCH_2000) + 3;
    return date_in_plain_cycles(2000 + 100 * floor_divide(quarters, DAYS_IN_400_YEARS),
                                floor_modulo(quarters, DAYS_IN_400_YEARS) / 4);
}

int64_t calendar_days_of(CivilDate date) {
    int64_t years = date.year - 2000 - (date.month < 3);
    int month = (date.month + 9) % 12;
    int64_t leap_days =
        floor_divide(years, 4) - floor_divide(years, 100) + floor_divide(years, 400);
    return DAYS_TO_MARCH_2000 + 365 * years + leap_days + (153 * month + 2) / 5 + date.day - 1;
}

int calendar_days_in_month(CivilDate date) {
    bool is_leap_year = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    /* The long months are the odd ones up to July, and the even ones after it. */
    return date.month == 2 ? 28 + is_leap_year : 30 + ((date.month + date.month / 8) & 1);
}

bool calendar_has_date(CivilDate date) {
    return date.month >= 1 && date.month <= 12 && date.day >= 1 &&
           date.day <= calendar_days_in_month(date);
}

int64_t calendar_relabel_julian(int64_t days) {
    return calendar_days_of(
        date_in_plain_cycles(2000, days - DAYS_TO_MARCH_2000 - JULIAN_LAG_DAYS));
}
