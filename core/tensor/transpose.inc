/* For copy.c: a transposition in registers, with the variant of the kit that the includer names. */
#include <tenon/kit.inc>

/* The plane has at least 4 rows, which are dense in `to`, and TN_LANES columns, which are dense in
 * `from`. The last blocks overlap others. */
static void TN_VARIANT(transpose)(char *to, const char *from, const plane *it)
{
    const int64_t rows = it->rows.count;
    const int64_t columns = it->columns.count;
    const int64_t down = it->rows.to_step / (TN_BITS / 8);
    const int64_t across = it->columns.from_step / (TN_BITS / 8);
    tn_lane_rows lanes;
    tn_place_rows(&lanes, across, TN_LANES);
    for (int64_t top = 0; top < rows; top += BAND) {
        for (int64_t j = 0; j < columns; j = tn_next_piece(j, TN_LANES, columns)) {
            for (int64_t row = top; row < least(top + BAND, rows); row += 4) {
                int64_t i = least(row, rows - 4);
                tn_interleave_four((tn_real *)to + i * down + j, down,
                                   tn_opaque((const tn_real *)from + j * across + i), &lanes);
            }
        }
    }
}

#undef TN_BITS
