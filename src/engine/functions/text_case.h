/*
 * This FunctionKernel computes lower() or upper() of UTF-8 text. What becomes of a character
 * depends on the collation, so the host is asked once for each character that is met.
 */
#ifndef ENGINE_TEXT_CASE_H
#define ENGINE_TEXT_CASE_H

#include "engine/functions/function.h"

/* The most bytes that one character may become. */
#define LONGEST_CASE_FORM 3

typedef struct CaseChange CaseChange;
struct CaseChange {
    bool makes_upper;
    bool is_plain_for_ascii; /* only the 26 letters change, and each into its partner */
    /*
     * Returns what a character becomes, in at most LONGEST_CASE_FORM bytes. Returns no bytes if it
     * is longer, or if it depends on its neighbours or changes them.
     */
    Bytes (*of_character)(const CaseChange *change, Bytes character);
    Scratch *memory;
    struct CaseForm *known[256]; /* by the high and then the low byte of a code point */
};

/* `setting` is a CaseChange. */
void text_change_case(KernelOutput *output, const Call *call);

#endif
