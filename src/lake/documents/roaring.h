/* Decodes Roaring bitmaps, the compressed sets of row numbers in deletion vectors. */
#ifndef LAKE_ROARING_H
#define LAKE_ROARING_H

#include "base/row_bitmap.h"

/*
 * Adds the members of a 64-bit bitmap in the portable format. Returns false if it is not sound, or
 * has a number that is not below the rows' count.
 */
bool roaring_add_to(Bytes stored, RowBitmap *rows);

#endif
