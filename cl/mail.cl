// Numbers sent between the work-groups of one launch, where `kernels/mail.rs` says that they may wait.
//
// Each 32 bits travel in one word with a tag, so a letter that bears the awaited tag is whole, and
// needs no fence. A mailbox starts as zeros, and no two launches or steps share a tag.

#define MAIL_PARAMETERS global ulong* mailbox, Layout mailbox_layout, uint serial, int2 patience
#define OPEN_MAIL(matrix) open_mail(mailbox + position(mailbox_layout, matrix, 0, 0), serial, patience)
#define WORDS ((int)sizeof(Number) / 4)
// The words before the letters: one cache line, for the counters.
#define COUNTER_WORDS 16
#define STEPS_PER_LAUNCH 256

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

// One access moves up to two words.
#if NUMBER_BYTES == 4
#define WORDS_AT_ONCE 1
typedef ulong Access;
#else
#define WORDS_AT_ONCE 2
typedef ulong2 Access;
#endif

typedef union {
    ulong words[WORDS];
    Access accesses[WORDS / WORDS_AT_ONCE];
} Letter;

#define EACH_ACCESS UNROLL for (int i = 0; i < WORDS / WORDS_AT_ONCE; i++)
#define ACCESS(place) ((volatile global Access*)(mail->letters + (place) * WORDS))[i]

INLINE void post(const Mail* mail, int place, int step, Number x) {
    Contents contents = {x};
    Letter letter;
    UNROLL for (int w = 0; w < WORDS; w++) letter.words[w] = upsample(tag_of(mail, step), contents.words[w]);
    EACH_ACCESS ACCESS(place) = letter.accesses[i];
}

INLINE Letter look(const Mail* mail, int place) {
    Letter letter;
    EACH_ACCESS letter.accesses[i] = ACCESS(place);
    return letter;
}

// Zero if the letter is of that step.
INLINE uint mismatch(const Mail* mail, Letter letter, int step) {
    uint bits = 0;
    UNROLL for (int w = 0; w < WORDS; w++) bits |= (uint)(letter.words[w] >> 32) ^ tag_of(mail, step);
    return bits;
}

// NaN if the wait was given up.
INLINE Number contents_of(Letter letter, uint missing) {
    Contents contents;
    UNROLL for (int w = 0; w < WORDS; w++) contents.words[w] = missing ? ~0u : (uint)letter.words[w];
    return contents.number;
}

INLINE Number await(Mail* mail, int place, int step) {
    Letter letter;
    uint missing;
    do missing = mismatch(mail, letter = look(mail, place), step);
    while (missing && mail->patience-- > 0);
    return contents_of(letter, missing);
}

// Awaits the letters at `place + n * spacing` below `end`, for n below `most`, asking for all at once.
// The rest of `x` is zero.
#define AWAIT_SEVERAL(mail, x, most, place, spacing, end, step) { \
        Letter letters[most]; \
        UNROLL for (int n = 0; n < (most) * WORDS; n++) letters[n / WORDS].words[n % WORDS] = upsample(tag_of(mail, step), 0u); \
        uint missing; \
        do { \
            UNROLL for (int n = 0; n < (most); n++) { \
                if (n * (spacing) < (end) - (place)) letters[n] = look(mail, (place) + n * (spacing)); \
            } \
            missing = 0; \
            UNROLL for (int n = 0; n < (most); n++) missing |= mismatch(mail, letters[n], step); \
        } while (missing && (mail)->patience-- > 0); \
        UNROLL for (int n = 0; n < (most); n++) x[n] = contents_of(letters[n], missing); \
    }

typedef enum { TOGETHER, ALONE, EXCUSED } Duty;

// Finds out whether all the groups are running, for then they can wait for each other. If some do not
// come, the first to tire of waiting must do the whole task alone. One work-item of each group calls it.
INLINE Duty call_roll(const Mail* mail, int groups) {
    // Each launch counts from above all earlier ones.
    uint none = mail->serial << 9, all = none + groups, closed = none + 256;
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
