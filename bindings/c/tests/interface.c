/* Every function, with good arguments and bad. */
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "floe.h"

#define OK(call) assert((call) == FLOE_STATUS_OK || !fprintf(stderr, "%s\n", floe_error_message()))
#define FAILS(call, status, cause) assert((call) == FLOE_STATUS_##status && strstr(floe_error_message(), cause))

static const char GRAPH[] =
    "{\"floe\": 2, \"settings\": {\"fps\": 10},"
    " \"parameters\": {\"count\": {\"type\": \"integer\", \"value\": 1, \"range\": [0, 9], \"description\": \"Dots.\"},"
    "  \"mesh\": {\"type\": \"path\", \"value\": \"a.obj\"}, \"on\": {\"type\": \"bool\", \"value\": false}},"
    " \"nodes\": {\"dots\": {\"type\": \"cloud\", \"wires\": {\"steps\": [\"emit\", \"tag\", \"move\", \"tell\", \"wall\"]}},"
    "  \"emit\": {\"type\": \"emit_event\", \"parameters\": {\"count\": \"count\"}},"
    "  \"tag\": {\"type\": \"set\", \"values\": {\"name\": \"on\"}, \"parameters\": {\"value\": \"on\"}},"
    "  \"move\": {\"type\": \"simulate\"}, \"tell\": {\"type\": \"raise_event\", \"values\": {\"value\": 7}},"
    "  \"file\": {\"type\": \"mesh_from_file\", \"parameters\": {\"path\": \"mesh\"}},"
    "  \"wall\": {\"type\": \"draw_mesh\", \"wires\": {\"mesh\": \"file\"}}}}";
static const char MESH[] = "v 0 0 0\nv 1 0 0\nv 0 5 0\nf 1 2 3\n";

int main(void) {
    const FloeFile files[] = {
        {"fx/g.floe", (const uint8_t *)GRAPH, sizeof GRAPH - 1},
        {"fx/a.obj", (const uint8_t *)MESH, sizeof MESH - 1},
    };
    FloeEffect *effect = NULL, *copy;
    FAILS(floe_open("no such.floe", &effect), REFUSED, "no such.floe");
    FAILS(floe_open(NULL, &effect), BAD_ARGUMENT, "`path` is null");
    FAILS(floe_open("\xff", &effect), BAD_ARGUMENT, "not UTF-8");
    FAILS(floe_open_memory(files, 1, "fx/g.floe", &effect), REFUSED, "a.obj");
    assert(!effect && !strcmp(floe_error_node(), "file") && !strcmp(floe_error_port(), "path"));
    FAILS(floe_open_memory(files, 2, "fx/g.floe", NULL), BAD_ARGUMENT, "`out` is null");
    FAILS(floe_run(NULL, 1), BAD_ARGUMENT, "`effect` is null");
    floe_free(NULL);
    OK(floe_open_memory(files, 2, "fx/g.floe", &effect));
    OK(floe_set_threads(effect, 1));

    FloeParameter parameter;
    OK(floe_set(effect, "count", (double[]){2}, 1));
    OK(floe_set(effect, "on", (double[]){1}, 1));
    OK(floe_parameter(effect, 0, &parameter));
    assert(!strcmp(parameter.kind, "integer") && parameter.numbers[0] == 2 && parameter.range[1] == 9);
    OK(floe_parameter(effect, 1, &parameter));
    assert(!strcmp(parameter.text, "a.obj") && isnan(parameter.range[0]));
    FAILS(floe_parameter(effect, 3, &parameter), BAD_ARGUMENT, "no parameter 3");
    FAILS(floe_set(effect, "cuont", (double[]){2}, 1), REFUSED, "did you mean `count`");
    FAILS(floe_set(effect, "count", (double[]){NAN}, 1), REFUSED, "count");
    FAILS(floe_set(effect, "count", NULL, 1), BAD_ARGUMENT, "null");
    FAILS(floe_set(effect, "count", (double[]){2}, (size_t)-1), BAD_ARGUMENT, "no array's");
    FAILS(floe_set_text(effect, "mesh", "b.obj"), REFUSED, "b.obj");

    OK(floe_send(effect, "click", 1, 2, 3, 0));
    OK(floe_run(effect, 1));
    OK(floe_add(effect, "dots", 1, &(FloeValues){"position", (float[]){9, 0, 0}, NULL, 3}, 1));
    OK(floe_write(effect, "dots", &(FloeValues){"velocity", (float[]){10, 0, 0, 20, 0, 0, 30, 0, 0}, NULL, 9}));
    FAILS(floe_write(effect, "dots", &(FloeValues){"velocity", (float[]){1}, NULL, 1}), REFUSED, "3 rows");
    OK(floe_copy(effect, &copy));
    OK(floe_run(effect, 1));

    FloeInfo info;
    FloeCloud cloud;
    FloeRaised raised;
    const float *x;
    const int32_t *on;
    OK(floe_info(effect, &info));
    assert(info.frame == 2 && info.fps == 10 && info.parameters == 3 && info.clouds == 1 && info.raised == 3);
    OK(floe_cloud(effect, 0, &cloud));
    OK(floe_floats(effect, cloud.name, "position", 0, &x));
    OK(floe_integers(effect, cloud.name, "on", &on));
    assert(cloud.count == 3 && cloud.ids[2] == 2 && x[0] == 2 && x[1] == 3 && x[2] == 12 && on[2] == -1);
    FAILS(floe_floats(effect, "dots", "position", 3, &x), BAD_ARGUMENT, "no part 3");
    FAILS(floe_integers(effect, "dot", "on", &on), BAD_ARGUMENT, "no cloud `dot`");
    OK(floe_raised(effect, 2, &raised));
    assert(!strcmp(raised.name, "hit") && raised.id == 2 && raised.position[0] == 12 && raised.value == 7);

    const uint8_t *state;
    size_t size, count;
    uint64_t own, other;
    const FloeLayer *layers;
    OK(floe_advance(copy, 0.05));
    OK(floe_scene(copy, &layers, &count));
    OK(floe_run(copy, 5));
    assert(count == 2 && layers[0].triangle_count == 1 && layers[0].vertices[7] == 5);
    assert(!strcmp(layers[1].shape, "point") && layers[1].position[0].values[2] == 10.5);
    OK(floe_save_state(effect, &state, &size));
    FAILS(floe_load_state(copy, state, size / 2), REFUSED, "state");
    OK(floe_rewind(copy));
    OK(floe_load_state(copy, state, size));
    OK(floe_hash(effect, &own));
    OK(floe_hash(copy, &other));
    assert(own == other);

    FloeArray array;
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, 7, 0}, raised_corners[] = {0, 1, 0, 1, 1, 0, 0, 8, 0};
    FloeMesh mesh = {corners, 3, (uint32_t[]){0, 1, 3}, 1, NULL, (float[]){0, 0, 1, 0, 0, 0.25f}, NULL};
    FAILS(floe_set_pose(effect, "mesh", raised_corners, 3), REFUSED, "before a pose");
    FAILS(floe_set_mesh(effect, "mesh", &mesh), REFUSED, "uses vertex 3");
    FAILS(floe_set_image(effect, "mesh", 1, 1, (uint8_t[4]){0}), REFUSED, "not the kind of thing");
    FAILS(floe_set_image(effect, "mesh", UINT32_MAX, UINT32_MAX, (uint8_t[4]){0}), BAD_ARGUMENT, "pixels a side");
    mesh.triangles = (uint32_t[]){0, 1, 2};
    OK(floe_forget(effect));
    OK(floe_set_mesh(effect, "mesh", &mesh));
    OK(floe_set_pose(effect, "mesh", raised_corners, 3));
    OK(floe_run(effect, 1));
    OK(floe_scene(effect, &layers, &count));
    OK(floe_layer_array(effect, 0, "uvs", &array));
    assert(layers[0].vertices[7] == 8 && array.rows == 3 && array.width == 2 && array.floats[5] == 0.25f);
    OK(floe_layer_array(effect, 0, "triangles", &array));
    assert(!array.floats && array.integers[2] == 2);
    OK(floe_layer_array(effect, 1, "texels", &array));
    assert(array.rows == 0);
    FAILS(floe_layer_array(effect, 0, "uv", &array), BAD_ARGUMENT, "array `uv`");
    FAILS(floe_layer_array(effect, 2, "uvs", &array), BAD_ARGUMENT, "no layer 2");
    floe_free(effect);
    floe_free(copy);
    return 0;
}
