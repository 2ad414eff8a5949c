/*
 * The operator that spares a table from being read once for each outer row, as in a correlated
 * subquery or a LATERAL join.
 *
 * At first it hands each pass to the scan below, which prunes with that pass's values. That is best
 * for a few look-ups. Once those have read about as much as building an index would, it reads the
 * table once into a RowIndex, by the keys that the quals equate with outer values. Without such a
 * key it keeps the rows only if they fit in memory, and the scan could not have skipped many.
 *
 * The index gives every row that can pass, and the quals are then applied as usual. So an error
 * arises only for a row that a pass asks for. If a value cannot even be stored, because it does not
 * fit its column, the index is given up and the scan goes on as before.
 */
#ifndef FDW_ROW_INDEX_OPERATOR_H
#define FDW_ROW_INDEX_OPERATOR_H

#include "pg/operator/operator_state.h"

OperatorState *row_index_operator_begin(const RowIndexOperator *plan, OperatorState base);

#endif
