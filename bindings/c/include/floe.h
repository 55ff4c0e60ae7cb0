/* Floe's runtime. Generated from bindings/c/src by cbindgen: change those, and run bindings/check. */

#ifndef FLOE_H
#define FLOE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * What every function that can fail returns. It then leaves its outputs alone, and
 * `floe_error_message` says why. Any pointer may be null, which is an error unless its count is 0;
 * one that is not null must be valid. Text is UTF-8. One thread at a time may use an effect.
 */
typedef enum {
  FLOE_STATUS_OK = 0,
  /**
   * A null pointer, text that is not UTF-8, or a name or an index that there is none of.
   */
  FLOE_STATUS_BAD_ARGUMENT = 1,
  /**
   * The graph, a file or a value was refused, or a step failed.
   */
  FLOE_STATUS_REFUSED = 2,
  /**
   * A fault of Floe's own. Free the effect.
   */
  FLOE_STATUS_BUG = 3,
} FloeStatus;

/**
 * A graph that is being simulated. Text that it gives is valid until it is freed.
 */
typedef struct FloeEffect FloeEffect;

/**
 * A file in memory.
 */
typedef struct {
  const char *path;
  const uint8_t *bytes;
  size_t size;
} FloeFile;

/**
 * Where an effect is, and how many of each thing it has.
 */
typedef struct {
  /**
   * The last frame that was simulated; 0 before the first.
   */
  uint32_t frame;
  double fps;
  size_t parameters;
  size_t clouds;
  /**
   * Events that the last call to run or advance raised.
   */
  size_t raised;
} FloeInfo;

/**
 * An exposed parameter.
 */
typedef struct {
  const char *name;
  /**
   * Its type, as a graph file names it.
   */
  const char *kind;
  const char *description;
  /**
   * The ends of a slider, or NaN.
   */
  double range[2];
  /**
   * The value of text, a choice or a path. Otherwise null.
   */
  const char *text;
  /**
   * The first four numbers of any other value, and then 0.
   */
  double numbers[4];
} FloeParameter;

/**
 * What a Raise Event node reported.
 */
typedef struct {
  const char *name;
  uint32_t frame;
  uint64_t id;
  float position[3];
  float value;
} FloeRaised;

/**
 * A mesh, with x, y and z of each vertex, and three vertices for each triangle.
 */
typedef struct {
  const float *positions;
  size_t vertex_count;
  const uint32_t *triangles;
  size_t triangle_count;
  /**
   * These have 3, 2 and 4 numbers for each vertex. Each may be null.
   */
  const float *normals;
  const float *uvs;
  const float *colours;
} FloeMesh;

/**
 * A cloud's particles, in id order. Its arrays are the effect's own, and are valid until that is
 * next changed.
 */
typedef struct {
  const char *name;
  size_t count;
  const uint64_t *ids;
} FloeCloud;

/**
 * One attribute of some particles: all parts of the first one's, then those of the next. Of `floats`
 * and `integers`, one is null.
 */
typedef struct {
  const char *attribute;
  const float *floats;
  const int32_t *integers;
  /**
   * How many numbers there are in all.
   */
  size_t count;
} FloeValues;

/**
 * Row `i` has `values[i * step]`, where `step` is 0 or 1.
 */
typedef struct {
  const float *values;
  size_t step;
} FloeColumn;

/**
 * `count` copies of a shape.
 */
typedef struct {
  /**
   * The id of the node that draws it.
   */
  const char *name;
  /**
   * `point`, `sphere`, `ring`, `soft`, `square`, `arrow`, `sprite`, `streak`, `line`, `mesh`,
   * `strands`, `slice` or `volume`.
   */
  const char *shape;
  size_t count;
  FloeColumn position[3];
  /**
   * Times `scale`, the full width, or what a mesh is scaled by.
   */
  FloeColumn size;
  /**
   * Times `tint`, linear light with a straight alpha.
   */
  FloeColumn colour[4];
  /**
   * A quaternion: x, y, z, w.
   */
  FloeColumn orientation[4];
  /**
   * A streak's velocity, or the way from a line's start to its end.
   */
  FloeColumn velocity[3];
  /**
   * How far through a sprite's frames or a mesh's clip.
   */
  FloeColumn phase;
  /**
   * Multiplies a mesh's size along its own axes.
   */
  FloeColumn stretch[3];
  float scale;
  float tint[4];
  /**
   * The least width on screen.
   */
  float min_pixels;
  bool additive;
  /**
   * For a mesh, x, y and z of each vertex in its first pose, and three vertices for each triangle.
   */
  const float *vertices;
  size_t vertex_count;
  const uint32_t *triangles;
  size_t triangle_count;
  /**
   * For strands, the first row of each, and then `count`.
   */
  const uint32_t *offsets;
  size_t strand_count;
} FloeLayer;

/**
 * Rows of numbers. Of `floats` and `integers`, one is null.
 */
typedef struct {
  const float *floats;
  const uint32_t *integers;
  size_t rows;
  /**
   * Numbers in each row.
   */
  size_t width;
} FloeArray;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Why this thread's last failed call failed. It is valid until the next one fails.
 */
const char *floe_error_message(void);

/**
 * The id of the node at fault, after those of its compounds and a `/`. Empty if none is.
 */
const char *floe_error_node(void);

/**
 * The id of the port at fault. Empty if none is.
 */
const char *floe_error_port(void);

/**
 * Opens a `.floe` file.
 */
FloeStatus floe_open(const char *path, FloeEffect **out);

/**
 * Opens the graph at `path` among some files, which are copied. Nothing is read from disk.
 */
FloeStatus floe_open_memory(const FloeFile *files,
                            size_t count,
                            const char *path,
                            FloeEffect **out);

/**
 * Makes another effect at the same moment, which shares the compiled graph and its files.
 */
FloeStatus floe_copy(const FloeEffect *effect, FloeEffect **out);

/**
 * Null is allowed.
 */
void floe_free(FloeEffect *effect);

FloeStatus floe_info(FloeEffect *effect, FloeInfo *out);

/**
 * The number that `floe run` prints as 16 hexadecimal digits.
 */
FloeStatus floe_hash(FloeEffect *effect, uint64_t *out);

FloeStatus floe_parameter(FloeEffect *effect, size_t index, FloeParameter *out);

/**
 * Sets a parameter from the next frame on: one number, 0 or 1 for a bool, the parts of a vector or
 * a colour, or the rows of a ramp, points or a gradient one after another.
 */
FloeStatus floe_set(FloeEffect *effect, const char *name, const double *numbers, size_t count);

/**
 * The same for text, a choice or a path. It compiles the graph again.
 */
FloeStatus floe_set_text(FloeEffect *effect, const char *name, const char *value);

/**
 * Sends an event, which the graph sees in the next frame.
 */
FloeStatus floe_send(FloeEffect *effect, const char *name, float x, float y, float z, float value);

/**
 * Simulates whole frames. After a failure, rewind or load a state before going on.
 */
FloeStatus floe_run(FloeEffect *effect, uint32_t frames);

/**
 * Lets seconds of the host's clock pass. The scene then shows that moment, between two frames.
 */
FloeStatus floe_advance(FloeEffect *effect, double seconds);

/**
 * Goes back to before the first frame.
 */
FloeStatus floe_rewind(FloeEffect *effect);

/**
 * Until it is rewound, keeps no record of what is set and sent, which saves memory. Copies do likewise.
 */
FloeStatus floe_forget(FloeEffect *effect);

/**
 * The most threads that may work. With 1, no other is started. It never changes a result.
 */
FloeStatus floe_set_threads(FloeEffect *effect, size_t threads);

FloeStatus floe_raised(FloeEffect *effect, size_t index, FloeRaised *out);

/**
 * All that `floe_load_state` needs to go on to the same bits. It is valid until the next such call.
 */
FloeStatus floe_save_state(FloeEffect *effect, const uint8_t **bytes, size_t *size);

FloeStatus floe_load_state(FloeEffect *effect, const uint8_t *bytes, size_t size);

/**
 * Uses a mesh in place of the file that a path parameter names. It compiles the graph again.
 */
FloeStatus floe_set_mesh(FloeEffect *effect, const char *parameter, const FloeMesh *mesh);

/**
 * Moves that mesh's vertices there during the next frame, as skinning does. Nothing is compiled.
 */
FloeStatus floe_set_pose(FloeEffect *effect,
                         const char *parameter,
                         const float *positions,
                         size_t vertex_count);

/**
 * Uses a picture in place of a file: four bytes to a pixel, sRGB with a straight alpha, top row first.
 */
FloeStatus floe_set_image(FloeEffect *effect,
                          const char *parameter,
                          uint32_t width,
                          uint32_t height,
                          const uint8_t *rgba);

FloeStatus floe_cloud(FloeEffect *effect, size_t index, FloeCloud *out);

/**
 * One part of an attribute, for every particle: part 1 of `position` is each one's Y.
 */
FloeStatus floe_floats(FloeEffect *effect,
                       const char *cloud,
                       const char *attribute,
                       size_t part,
                       const float **out);

/**
 * An integer attribute, a bool as 0 and -1, or a reference as ids and -1.
 */
FloeStatus floe_integers(FloeEffect *effect,
                         const char *cloud,
                         const char *attribute,
                         const int32_t **out);

/**
 * Replaces an attribute of every particle.
 */
FloeStatus floe_write(FloeEffect *effect, const char *cloud, const FloeValues *values);

/**
 * Adds particles with some attributes. The others start at their defaults.
 */
FloeStatus floe_add(FloeEffect *effect,
                    const char *cloud,
                    size_t particles,
                    const FloeValues *attributes,
                    size_t count);

/**
 * What the Display nodes show, in the order in which they ran. It is valid until the next such
 * call, even while the effect steps on.
 */
FloeStatus floe_scene(FloeEffect *effect, const FloeLayer **layers, size_t *count);

/**
 * One of the arrays that the manual names, such as a sprite's `texels` or a mesh's `uvs`, of a layer
 * of the last `floe_scene`. It is valid as long as that is. One that the layer lacks has no rows.
 */
FloeStatus floe_layer_array(FloeEffect *effect,
                            size_t layer,
                            const char *name,
                            FloeArray *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FLOE_H */
