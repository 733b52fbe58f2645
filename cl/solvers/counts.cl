// Counts in a mailbox, which vouch for what a work-group has written to ordinary memory. A barrier
// must lie between those writes and `post_count`, and between `await_counts` and the reads.

// NVIDIA's `mem_fence` reaches only the work-group.
#if WARP == 1
#define DEVICE_FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
#else
#define DEVICE_FENCE __asm__ volatile("fence.acq_rel.gpu;" ::: "memory")
#endif

INLINE void post_count(const Mail* mail, int place, int count) {
    DEVICE_FENCE;
    mail->letters[place] = upsample(tag_of(mail, 0), (uint)count);
}

// The lesser of two counts, once it has reached `wanted`, or -1 if the wait was given up.
INLINE int await_counts(Mail* mail, int2 places, int wanted) {
    // Earlier launches have lower tags.
    ulong enough = upsample(tag_of(mail, 0), (uint)wanted), least;
    do least = min(mail->letters[places.x], mail->letters[places.y]);
    while (least < enough && mail->patience-- > 0);
    DEVICE_FENCE;
    return least < enough ? -1 : (uint)least;
}
