// Reads a work-item's EXTENT lines of one factor (A, or B transposed) straight into registers.
// Appended once for each factor, with NAME adding its suffix.
//
// It loads CHUNK neighbours at a time, along k if K_MAJOR. Lines past the factor's edge repeat its
// last ones; their results are never stored.

#define CHUNK_K (K_MAJOR ? CHUNK : 1)
#define CHUNK_LINES (K_MAJOR ? 1 : CHUNK)
#define EACH_POINTER UNROLL for (int p = 0; p < EXTENT / CHUNK_LINES; p++)

typedef struct {
    const global NAME(Input)* from[EXTENT / CHUNK_LINES];
    long k_stride;
    bool conjugate;
} NAME(Reader);

// `from` is in the factor's line 0, and `first` is the first of the lines to read.
INLINE void NAME(start)(NAME(Reader)* reader, const global NAME(Input)* from, long line_stride, long k_stride,
                        int first, int lines, bool conjugate) {
    reader->k_stride = CHUNK_K > 1 ? 1 : k_stride;
    reader->conjugate = conjugate;
    EACH_POINTER reader->from[p] = from + min(first + p * CHUNK_LINES, (lines - 1) & -CHUNK_LINES) * line_stride;
}

// Reads the lines at the next k.
INLINE void NAME(read_one)(NAME(Reader)* reader, Unpacked lines[EXTENT / WIDTH]) {
    EACH_POINTER {
#if CHUNK_LINES > 1
        lines[p].lanes = conjugate_lanes_if(reader->conjugate, NAME(load_lanes)(reader->from[p]));
#else
        lines[p / WIDTH].at[p % WIDTH] = conjugate_if(reader->conjugate, NAME(load_input)(reader->from[p]));
#endif
        reader->from[p] += reader->k_stride;
    }
}

// Reads them at the next CHUNK of k.
INLINE void NAME(read_chunk)(NAME(Reader)* reader, Unpacked lines[CHUNK][EXTENT / WIDTH]) {
#if CHUNK_K > 1
    EACH_POINTER {
        Unpacked along_k = {conjugate_lanes_if(reader->conjugate, NAME(load_lanes)(reader->from[p]))};
        UNROLL for (int k = 0; k < CHUNK; k++) lines[k][p / WIDTH].at[p % WIDTH] = along_k.at[k];
        reader->from[p] += CHUNK;
    }
#else
    UNROLL for (int k = 0; k < CHUNK; k++) NAME(read_one)(reader, lines[k]);
#endif
}

#undef CHUNK_K
#undef CHUNK_LINES
#undef EACH_POINTER
