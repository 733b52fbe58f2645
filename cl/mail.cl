// Numbers sent between the work-groups of one launch, where `kernels/mail.rs` says that they may wait.
//
// Each 32 bits travel in one word with a tag, so a letter that bears the awaited tag is whole, and
// needs no fence. A mailbox starts as zeros, and no two launches or steps share a tag.

#define MAIL_PARAMETERS global ulong* mailbox, Layout mailbox_layout, uint serial, int2 patience
#define OPEN_MAIL(matrix) open_mail(mailbox + position(mailbox_layout, matrix, 0, 0), serial, patience)
#define WORDS ((int)sizeof(Number) / 4)
// The words before the letters: one cache line, for the counters.
#define COUNTER_WORDS 16
#define STEPS_PER_LAUNCH 64

// TICKETS counts the groups that have come by, and the last one clears it.
enum { ROLL, TICKETS };

typedef struct {
    volatile global uint* counters;
    volatile global ulong* letters;
    uint serial;
    // The looks that this work-item has for a roll call, and those that it has left for letters. Only a
    // fault can use those up, since it waits for none but running groups.
    int roll_patience, patience;
} Mail;

typedef union {
    Number number;
    uint words[WORDS];
} Contents;

INLINE Mail open_mail(global ulong* mailbox, uint serial, int2 patience) {
    return (Mail){(volatile global uint*)mailbox, mailbox + COUNTER_WORDS, serial, patience.x, patience.y};
}

INLINE uint tag_of(const Mail* mail, int step) { return mail->serial * STEPS_PER_LAUNCH + step + 1; }

INLINE void post(const Mail* mail, long place, int step, Number x) {
    Contents contents = {x};
    UNROLL for (int w = 0; w < WORDS; w++) mail->letters[place * WORDS + w] = upsample(tag_of(mail, step), contents.words[w]);
}

// Sets `x` to what lies at a place, or to NaN if that is not the step's letter yet.
INLINE bool look(const Mail* mail, long place, int step, Number* x) {
    Contents contents;
    bool has_come = true;
    UNROLL for (int w = 0; w < WORDS; w++) {
        ulong word = mail->letters[place * WORDS + w];
        contents.words[w] = word;
        has_come &= (uint)(word >> 32) == tag_of(mail, step);
    }
    *x = has_come ? contents.number : (Number)(NAN);
    return has_come;
}

INLINE Number await(Mail* mail, long place, int step) {
    Number x;
    while (!look(mail, place, step, &x) && mail->patience > 0) mail->patience--;
    return x;
}

#ifdef MOST_LETTERS
#define LETTERS_EACH ((MOST_LETTERS + WORK_ITEMS - 1) / WORK_ITEMS)

// The whole group awaits `count` letters, from `place` on. A work-item asks for all of its own at once.
INLINE void await_all(Mail* mail, int place, int count, int step, local Number* to) {
    // A CPU runs the work-items one after another, and must first let each of them post.
    barrier(CLK_LOCAL_MEM_FENCE);
    int id = get_local_id(0);
    Number x[LETTERS_EACH];
    for (;; mail->patience--) {
        bool have_come = true;
        UNROLL for (int i = 0; i < LETTERS_EACH; i++) {
            if (i * WORK_ITEMS + id < count) have_come &= look(mail, place + i * WORK_ITEMS + id, step, &x[i]);
        }
        if (have_come || mail->patience <= 0) break;
    }
    UNROLL for (int i = 0; i < LETTERS_EACH; i++) {
        if (i * WORK_ITEMS + id < count) to[i * WORK_ITEMS + id] = x[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
#endif

typedef enum { TOGETHER, ALONE, EXCUSED } Duty;

// Finds out whether all the groups are running, for then they can wait for each other. If some do not
// come, the first to tire of waiting must do the whole task alone. One work-item of each group calls it.
INLINE Duty call_roll(const Mail* mail, int groups) {
    // Each launch counts from above all earlier ones.
    uint none = mail->serial << 8, all = none + groups, closed = none + 128;
    volatile global uint* roll = mail->counters + ROLL;
    atomic_max(roll, none);
    uint present = atomic_inc(roll) + 1;
    for (int looks = mail->roll_patience; present < all && looks > 0; looks--) present = *roll;
    while (present < all) {
        uint found = atomic_cmpxchg(roll, present, closed);
        if (found == present) return ALONE;
        present = found;
    }
    return present >= closed ? EXCUSED : TOGETHER;
}
