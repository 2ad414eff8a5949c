/*
 * Finds a piece of plain text that every match of one of PostgreSQL's regular expressions contains.
 * It understands little of their syntax, and where in doubt it finds less.
 */
#ifndef FDW_REQUIRED_TEXT_H
#define FDW_REQUIRED_TEXT_H

#include "base/scratch.h"

typedef struct RequiredText {
    Bytes text; /* empty if none was found */
    bool is_at_start, is_at_end;
    bool is_sufficient; /* the pattern asks for nothing else */
} RequiredText;

/* The pattern must be valid, in UTF-8, and be matched without flags. */
RequiredText required_text_of(Bytes pattern, Scratch *memory);

#endif
