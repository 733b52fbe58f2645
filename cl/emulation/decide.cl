// Sets the gates, from a lower bound on all the overlaps.
//
// The angle between two lines' magnitudes is at most the sum of their angles to a line of ones. That
// settles dense data with no long tails. For the rest, the first launch opens the gate to a product of
// the magnitudes, rounded down to multiples of 1 / `levels`, and the last takes its least sum.
// `least_overlaps` are those that all the planes are enough for, and all but the first.

KERNEL(WORK_ITEMS) ENTRY(global int* verdict, Layout verdict_layout, float2 least_overlaps, float levels, int is_last) {
    if (get_global_id(0) > 0) return;
    verdict += verdict_layout.s0;
    bool is_fit = verdict[LEAST_COSINE] != UNFIT && verdict[LEAST_COSINE + 1] != UNFIT;
    float a = as_float(verdict[LEAST_COSINE]), b = as_float(verdict[LEAST_COSINE + 1]);
    float overlap = is_fit ? a * b - sqrt((1 - a * a) * (1 - b * b)) : 0;
    if (!is_last) {
        verdict[MAGNITUDES_GATE] = is_fit && overlap < least_overlaps.x ? 0 : SHUT;
        return;
    }
    if (verdict[MAGNITUDES_GATE] != SHUT) overlap = verdict[LEAST_SUM] / (levels * levels) * MARGIN;
    verdict[PIECES_GATE] = overlap < least_overlaps.x ? SHUT : overlap >= least_overlaps.y;
    verdict[ORDINARY_GATE] = overlap < least_overlaps.x ? 0 : SHUT;
}
