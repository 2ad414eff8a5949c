/*
 * Case folding for UTF-8 names, the same under every locale. It covers the Latin, Greek and
 * Cyrillic letters of one or two bytes, whose lower-case forms have the same length.
 */
#ifndef BASE_LETTER_CASE_H
#define BASE_LETTER_CASE_H

#include "base/bytes.h"

bool caseless_equal(Bytes a, Bytes b);
uint64_t caseless_hash(Bytes name);
void lower_case_in_place(char *name);

#endif
