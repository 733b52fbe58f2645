// Copies a block with any strides into a worker's scratch, as Numbers.
//
// Element (o, i) goes to to[i / PANEL * panel_stride + o * pitch + i % PANEL], and the last panel
// is filled with zeros. Appended once for each type of factor, with NAME adding its suffix.

#define PANEL (VECTORS * WIDTH)
#define PACKED_POSITION(i) ((uint)(i) / PANEL * panel_stride + (uint)(i) % PANEL)

NOT_INLINE void NAME(pack)(global sum_t* restrict to, long pitch, long panel_stride,
                           const global NAME(Input)* restrict from, long outer_stride,
                           long inner_stride, int outer, int inner) {
    // The corner that vectors take care of.
    int fast_outer = 0, fast_inner = inner & -WIDTH;
    if (inner_stride == 1) {
        fast_outer = outer;
        for (int o = 0; o < outer; o++) {
            ROLLED for (int i = 0; i < fast_inner; i += WIDTH) {
                PREFETCH(from + (o + 4) * outer_stride + i);
                store_sum_lanes(to + o * pitch + PACKED_POSITION(i), NAME(load_lanes)(from + o * outer_stride + i));
            }
        }
    } else if (outer_stride == 1) {
        fast_outer = outer & -WIDTH;
        // Strips keep the half-written lines of `to` in the cache.
        for (int strip = 0; strip < fast_outer; strip += 256) {
            for (int i = 0; i < fast_inner; i += WIDTH) {
                ROLLED for (int o = strip; o < min(strip + 256, fast_outer); o += WIDTH) {
                    Lanes square[WIDTH];
                    UNROLL for (int j = 0; j < WIDTH; j++) {
                        square[j] = NAME(load_lanes)(from + (i + j) * inner_stride + o);
                        PREFETCH(from + (i + j + WIDTH) * inner_stride + o);
                    }
                    transpose(square);
                    UNROLL for (int j = 0; j < WIDTH; j++) {
                        store_sum_lanes(to + (o + j) * pitch + PACKED_POSITION(i), square[j]);
                    }
                }
            }
        }
    }
    int padded = (inner + PANEL - 1) / PANEL * PANEL;
    for (int o = fast_inner == padded ? fast_outer : 0; o < outer; o++) {
        ROLLED for (int i = fast_inner; i < padded; i += WIDTH) {
            store_sum_lanes(to + o * pitch + PACKED_POSITION(i), (Lanes)(0));
        }
        ROLLED for (int i = o < fast_outer ? fast_inner : 0; i < inner; i++) {
            store_sum(to + o * pitch + PACKED_POSITION(i), NAME(load_input)(from + o * outer_stride + i * inner_stride));
        }
    }
}
