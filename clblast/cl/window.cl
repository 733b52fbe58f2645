// A window that slides over an image. The image is [channel][row][column], and its patches are
// [channel][tap][position down][position across], where a tap is one element of the window.

// One axis. At `position`, tap t lies over position * stride + t * dilation - padding.
typedef struct {
    int size, taps, padding, stride, dilation, positions;
} Axis;

INLINE Axis axis_of(int8 numbers) {
    Axis axis = {numbers.s0, numbers.s1, numbers.s2, numbers.s3, numbers.s4, numbers.s5};
    return axis;
}

// Where one row of patches starts for the first tap in row i of the window. A convolution lists the taps in reverse.
INLINE long patch_row(Axis down, Axis across, int reverses, long channel, int i, int position) {
    long taps = (long)down.taps * across.taps, tap = (long)i * across.taps;
    return ((channel * taps + (reverses ? taps - 1 - tap : tap)) * down.positions + position) * across.positions;
}

// From there to the next tap's.
INLINE long tap_step(Axis down, Axis across, int reverses) {
    return (long)(reverses ? -down.positions : down.positions) * across.positions;
}
