// The generator defines EVEN_NUMBERS and ODD_NUMBERS, which each take half of a vector.

// Separating even from odd elements log2(WIDTH) times is a transposition.
INLINE void transpose(Lanes square[WIDTH]) {
#if WIDTH > 1
    // Unrolled, LLVM takes a second to fuse the steps, each time that PoCL makes machine code.
    ROLLED for (int done = 1; done < WIDTH; done *= 2) {
        Lanes next[WIDTH];
        UNROLL for (int i = 0; i < WIDTH / 2; i++) {
            next[i] = (Lanes)(EVEN_NUMBERS(square[2 * i]), EVEN_NUMBERS(square[2 * i + 1]));
            next[i + WIDTH / 2] = (Lanes)(ODD_NUMBERS(square[2 * i]), ODD_NUMBERS(square[2 * i + 1]));
        }
        UNROLL for (int i = 0; i < WIDTH; i++) square[i] = next[i];
    }
#endif
}
