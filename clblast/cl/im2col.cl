// Copies each element of an image to every patch that covers it. Padding is zero. A line is one
// position down of one channel.

kernel void ENTRY(long channels, int8 rows, int8 columns, int reverses,
                  const global Input* image, long image_offset, global Output* patches, long patches_offset) {
    Axis down = axis_of(rows), across = axis_of(columns);
    Share share = share_of(channels * down.positions, across.positions);
    for (long index = share.first; index < share.end; index += share.step) {
        Run run = run_at(index, across.positions);
        long channel = run.line / down.positions;
        int position = run.line - channel * down.positions, row = position * down.stride - down.padding;
        int length = run.end - run.first, left = (int)run.first * across.stride - across.padding;
        const global Input* from = image + image_offset + (channel * down.size + row) * across.size;
        global Output* to = patches + patches_offset + patch_row(down, across, reverses, channel, 0, position) + run.first;
        ROLLED for (int i = 0; i < down.taps; i++, row += down.dilation, from += (long)down.dilation * across.size) {
            uint width = (uint)row < (uint)down.size ? across.size : 0;
            ROLLED for (int j = 0; j < across.taps; j++, to += tap_step(down, across, reverses)) {
                for (int at = 0; at < length; at++) {
                    int column = left + j * across.dilation + at * across.stride;
                    to[at] = (uint)column < width ? from[column] : (Output)(0);
                }
            }
        }
    }
}
