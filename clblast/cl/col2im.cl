// Adds to each element of an image its places in every patch that covers it. A line is one row of
// one channel, so no two work-items write one element.

// The first position at or past `distance`.
INLINE int position_at(int distance, Axis axis) {
    if (distance <= 0) return 0;
    // The usual strides need no division.
    int position = axis.stride <= 2 ? (distance + axis.stride - 1) >> (axis.stride - 1) : (distance - 1) / axis.stride + 1;
    return min(position, axis.positions);
}

kernel void ENTRY(long channels, int8 rows, int8 columns, int reverses,
                  const global Input* patches, long patches_offset, global Output* image, long image_offset) {
    Axis down = axis_of(rows), across = axis_of(columns);
    Share share = share_of(channels * down.size, across.size);
    for (long index = share.first; index < share.end; index += share.step) {
        Run run = run_at(index, across.size);
        long channel = run.line / down.size;
        int row = run.line - channel * down.size, length = run.end - run.first;
        global Output* to = image + image_offset + run.line * across.size + run.first;
        Number sums[RUN];
        for (int at = 0; at < length; at++) sums[at] = load_output(to + at);
        for (int i = 0; i < down.taps; i++) {
            int distance = row + down.padding - i * down.dilation, position = position_at(distance, down);
            if (position == down.positions || position * down.stride != distance) continue;
            const global Input* from = patches + patches_offset + patch_row(down, across, reverses, channel, i, position);
            for (int j = 0; j < across.taps; j++, from += tap_step(down, across, reverses)) {
                int start = run.first + across.padding - j * across.dilation;
                long end = position_at(start + length, across);
                for (long at = position_at(start, across); at < end; at++) {
                    sums[RUN > 1 ? at * across.stride - start : 0] += load_input(from + at);
                }
            }
        }
        for (int at = 0; at < length; at++) store_output(to + at, sums[at]);
    }
}
