/* Runs a graph, and prints its hash and what it draws: play GRAPH FRAMES */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "floe.h"

static void check(FloeStatus status) {
    if (status != FLOE_STATUS_OK) {
        fprintf(stderr, "error: %s\n", floe_error_message());
        exit(1);
    }
}

static float at(FloeColumn column, size_t row) { return column.values[row * column.step]; }

int main(int count, char **words) {
    if (count != 3) {
        fprintf(stderr, "usage: play GRAPH FRAMES\n");
        return 2;
    }
    FloeEffect *effect;
    check(floe_open(words[1], &effect));
    check(floe_set_threads(effect, 1));
    check(floe_run(effect, (uint32_t)atoi(words[2])));

    uint64_t hash;
    check(floe_hash(effect, &hash));
    printf("%016" PRIx64 "\n", hash);

    const FloeLayer *layers;
    size_t layer_count;
    check(floe_scene(effect, &layers, &layer_count));
    for (const FloeLayer *layer = layers; layer < layers + layer_count; layer++) {
        double height = 0;
        for (size_t row = 0; row < layer->count; row++) {
            height += at(layer->position[1], row) / (double)layer->count;
        }
        printf("%s: %zu of %s, at a mean height of %.3f\n", layer->name, layer->count, layer->shape, height);
    }
    floe_free(effect);
    return 0;
}
