/* How a key's values are spread over row groups, which decides what look-ups and top-N can skip. */
#ifndef FDW_KEY_SPREAD_H
#define FDW_KEY_SPREAD_H

#include "pg/survey.h"

#include "engine/pruning.h"

typedef struct KeySpread {
    SurveyKey *key;
    const Cutoff *cutoff;
    ByteBuffer groups;
} KeySpread;

KeySpread key_spread_for(SurveyKey *key, const Cutoff *cutoff);

/* Adds the group that the pruner has under consideration. */
void key_spread_add_group(KeySpread *spread, Pruner *pruner, int group, double passing_rows);

/* Sets the key's results. Each group that was added stands for `scale` groups of the table. */
void key_spread_finish(KeySpread *spread, double scale);

#endif
