/*
 * Finds one string of bytes in another. For the short texts of rows, this is quicker than memmem().
 */
#ifndef BASE_BYTE_SEARCH_H
#define BASE_BYTE_SEARCH_H

#include "base/bytes.h"

#define NO_MATCH SIZE_MAX

/*
 * Returns where `needle`, which must not be empty, first starts; or NO_MATCH. `text` needs slack.
 */
size_t bytes_find(Bytes text, Bytes needle);

#endif
