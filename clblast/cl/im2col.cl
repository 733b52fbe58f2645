// Copies each element of an image to every patch that covers it. Padding is zero. A line is one
// position down of one channel.

kernel void ENTRY(long channels, int8 rows, int8 columns, int reverses,
                  const global Input* image, long image_offset, global Output* patches, long patches_offset) {
    Axis down = axis_of(rows), across = axis_of(columns);
    Share share = share_of(channels * down.positions, across.positions);
    for (long index = share.first; index < share.end; index += share.step) {
        Run run = run_at(index, across.positions);
        long channel = run.line / down.positions;
        int position = run.line - channel * down.positions;
        for (int i = 0; i < down.taps; i++) {
            int row = position * down.stride + i * down.dilation - down.padding;
            long width = row >= 0 && row < down.size ? across.size : 0;
            long from = image_offset + (channel * down.size + row) * across.size;
            for (int j = 0; j < across.taps; j++) {
                global Output* to = patches + patches_offset + patch_row(down, across, reverses, channel, i, j, position);
                long shift = j * across.dilation - across.padding;
                for (long at = run.first; at < run.end; at++) {
                    long column = at * across.stride + shift;
                    to[at] = column >= 0 && column < width ? image[from + column] : (Output)(0);
                }
            }
        }
    }
}
