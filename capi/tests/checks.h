// What the test programs share. A program's argument names one job, and it exits with 1 on a wrong
// answer.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) \
    if (!(condition)) { \
        printf("line %d: %s\n", __LINE__, #condition); \
        exit(1); \
    }
#define SAME(array, ...) (memcmp(array, (double[]){__VA_ARGS__}, sizeof array) == 0)

#define JOB(name) {#name, name}
#define MAIN(...) \
    int main(int count, char **arguments) { \
        const struct { const char *name; void (*run)(void); } jobs[] = {__VA_ARGS__}; \
        for (size_t at = 0; at < sizeof jobs / sizeof *jobs; at++) { \
            if (count == 2 && strcmp(arguments[1], jobs[at].name) == 0) { \
                jobs[at].run(); \
                return 0; \
            } \
        } \
        return 2; \
    }
