/* Evaluates a formula for `count` elements, at least a piece of them. The includer defines T, ROOT,
 * and NAME for this copy, whose accumulator is PIECE_VECTORS of Vector, in registers. */

#define PIECE_LANES (int64_t)(sizeof(Vector) / sizeof(T))
#define EACH_VECTOR                                                                                \
    TN_UNROLLED                                                                                    \
    for (int v = 0; v < PIECE_VECTORS; v++)

TN_INLINE Vector TN_JOIN(root, NAME)(Vector value)
{
    union {
        Vector whole;
        T lanes[PIECE_LANES];
    } roots = {value};
    VECTORISED
    for (int lane = 0; lane < PIECE_LANES; lane++)
        roots.lanes[lane] = ROOT(roots.lanes[lane]);
    return roots.whole;
}

static void NAME(int64_t count, const base_formula *formula, const base_operand *values)
{
    const base_instruction *end = formula->instructions + formula->length;
    const int64_t piece = PIECE_VECTORS * PIECE_LANES;
    Vector held[PIECE_VECTORS] = {0};
    for (int64_t start = 0; start < count; start = tn_next_piece(start, piece, count)) {
        for (const base_instruction *next = formula->instructions; next < end; next++) {
            const base_operand *operand = &values[next->value];
            Vector *value = (Vector *)((T *)operand->data + (start & operand->mask));
            switch (next->opcode) {
#define CASE(opcode, statement)                                                                    \
    case opcode:                                                                                   \
        EACH_VECTOR statement;                                                                     \
        break
                CASE(OPCODE_LOAD, held[v] = value[v]);
                CASE(OPCODE_STORE, value[v] = held[v]);
                CASE(OPCODE_ADD, held[v] += value[v]);
                CASE(OPCODE_SUB, held[v] -= value[v]);
                CASE(OPCODE_SUB_FROM, held[v] = value[v] - held[v]);
                CASE(OPCODE_MUL, held[v] *= value[v]);
                CASE(OPCODE_DIV, held[v] /= value[v]);
                CASE(OPCODE_DIV_INTO, held[v] = value[v] / held[v]);
                CASE(OPCODE_SQUARE, held[v] *= held[v]);
                CASE(OPCODE_NEG, held[v] = -held[v]);
                CASE(OPCODE_SQRT, held[v] = TN_JOIN(root, NAME)(held[v]));
#undef CASE
            default:
                __builtin_unreachable();
            }
        }
    }
}

#undef EACH_VECTOR
#undef PIECE_LANES
#undef PIECE_VECTORS
#undef Vector
#undef NAME
