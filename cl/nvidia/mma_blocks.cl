// A warp's WARP_M x WARP_N share of a tile, as the 16 x 8 blocks that `mma.sync` computes.

#define BLOCKS_M (WARP_M / 16)
#define BLOCKS_N (WARP_N / 8)
#define EACH_BLOCK UNROLL for (int i = 0; i < BLOCKS_M; i++) UNROLL for (int j = 0; j < BLOCKS_N; j++)
#define EACH_SUM EACH_BLOCK UNROLL for (int s = 0; s < 4; s++)
