/* Times a step from C against one within a single call, and 500 copies: benchmark GRAPH */
#define _POSIX_C_SOURCE 199309L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "floe.h"

enum { STEPS = 10000, COPIES = 500, ROUNDS = 41 };

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int rising(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) * 2 - 1; }

/* The median time of `calls` calls that each simulate `frames`, going round `count` effects. */
static double timed(FloeEffect **effects, int count, int calls, uint32_t frames) {
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double began = seconds();
        for (int call = 0; call < calls; call++) {
            if (floe_run(effects[call % count], frames)) exit(1);
        }
        times[round] = seconds() - began;
    }
    qsort(times, ROUNDS, sizeof *times, rising);
    return times[ROUNDS / 2];
}

int main(int count, char **words) {
    FloeEffect *all[COPIES];
    FloeCloud cloud;
    if (floe_open(count == 2 ? words[1] : NULL, all) || floe_set_threads(*all, 1) || floe_run(*all, 120) ||
        floe_cloud(*all, 0, &cloud)) {
        fprintf(stderr, "error: %s\n", floe_error_message());
        return 1;
    }
    double each = timed(all, 1, STEPS, 1) / STEPS, within = timed(all, 1, 1, STEPS) / STEPS;
    printf("a step of %zu particles: %.2f us from C, %.2f us within one call\n", cloud.count, each * 1e6, within * 1e6);
    for (int copy = 1; copy < COPIES; copy++) {
        if (floe_copy(*all, all + copy)) return 1;
    }
    printf("%d copies: %.2f ms a step\n", COPIES, timed(all, COPIES, COPIES, 1) * 1e3);
    for (int copy = 0; copy < COPIES; copy++) floe_free(all[copy]);
    return 0;
}
