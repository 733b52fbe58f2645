// Stands in for libnvidia-ptxjitcompiler.so.1, beside the fault `nvidia` of shim.c. It writes each
// program's options to MOCK_PTX_LOG, has the faults in MOCK_PTX_FAULTS, and ends a process that misuses it.

#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COMPILATION_FAILURE = 3, OUT_OF_MEMORY = 5 };

typedef struct {
    const char* ptx;
    size_t size;
} Program;

static const char ERROR_LOG[] = "the mock refuses it";
static atomic_int programs;

static int fault(const char* name) { return strstr(getenv("MOCK_PTX_FAULTS") ?: "", name) != NULL; }

static void require(int holds, const char* otherwise) {
    if (!holds) fprintf(stderr, "the mock assembler: %s\n", otherwise), abort();
}

static void shut_down(void) { require(!programs, "the process exits in the middle of a program"); }

__attribute__((constructor)) static void start(void) { atexit(shut_down); }

int nvPTXCompilerCreate(Program** program, size_t size, const char* ptx) {
    require(!memcmp(ptx, "//mockPTX", 9), "the input is not PTX");
    *program = memcpy(malloc(sizeof **program), &(Program){ptx, size}, sizeof **program);
    ++programs;
    return 0;
}

int nvPTXCompilerCompile(Program* program, int count, const char** options) {
    for (int waits = 0; getenv("MOCK_PTX_GATE") && access(getenv("MOCK_PTX_GATE"), F_OK); waits++) {
        require(waits < 60000, "the first result waits for machine code");
        usleep(1000);
    }
    FILE* log = fopen(getenv("MOCK_PTX_LOG"), "a");
    for (int i = 0; i < count; i++) fprintf(log, "%s%c", options[i], i + 1 < count ? ' ' : '\n');
    fclose(log);
    if (fault("slow")) usleep(100000);
    if (fault("no-memory")) return OUT_OF_MEMORY;
    return memmem(program->ptx, program->size, "unwelcome", 9) ? COMPILATION_FAILURE : 0;
}

int nvPTXCompilerGetCompiledProgramSize(Program* program, size_t* size) {
    *size = program->size;
    return 0;
}

int nvPTXCompilerGetCompiledProgram(Program* program, char* elf) {
    memcpy(memcpy(elf, program->ptx, program->size), "\177ELF-mock", 9);
    return 0;
}

int nvPTXCompilerGetErrorLogSize(Program* program, size_t* size) {
    *size = strlen(ERROR_LOG);
    return 0;
}

int nvPTXCompilerGetErrorLog(Program* program, char* log) {
    strcpy(log, ERROR_LOG);
    return 0;
}

int nvPTXCompilerDestroy(Program** program) {
    free(*program);
    --programs;
    return 0;
}
