/* Forward models: functions ξ → q on which surrogates are tried.
 *
 * `points` is row-major, [count][dimension], in physical units. Every handle is immutable, so
 * threads may share one. A value depends on its own point alone, never on the rest of its batch. */
#ifndef PCEBENCH_MODEL_H
#define PCEBENCH_MODEL_H

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

#define FWD_MAX_DIMENSION 1000
#define FWD_MAX_ORDER 20
#define FWD_MAX_ELEMENTS 65536
#define FWD_MIN_LENGTH 0.002

typedef enum {
    FWD_OK,
    FWD_INVALID, /* a bad setting or point, or one past a stated limit */
    FWD_NO_MEMORY,
    FWD_FAILED, /* the input was good, but the work did not succeed */
} fwd_status;

/* The last argument of every call that can fail, written only on failure. It may be NULL. */
typedef struct {
    fwd_status status;
    char message[256]; /* names the bad value; lower case, no full stop */
} fwd_error;

/* The Karhunen-Loève expansion: the eigenpairs (λ_k, φ_k) of the kernel exp(−(x − y)²/l²) on
 * (0, 1), largest first, with ∫φ_k² = 1 and φ_k(0) > 0. */
typedef struct fwd_kl fwd_kl;

fwd_status fwd_kl_create(size_t dimension, double length, fwd_kl **kl, fwd_error *error);
void fwd_kl_free(fwd_kl *kl);

/* [dimension]. Those under rounding level are 0, and so are their modes. */
const double *fwd_kl_eigenvalues(const fwd_kl *kl);

/* How many of the last modes are under rounding level. Their inputs have no effect. */
size_t fwd_kl_lost_modes(const fwd_kl *kl);

/* modes[k] = φ_{k+1}(x), for k < dimension and x in [0, 1]. */
void fwd_kl_modes(const fwd_kl *kl, double x, double *modes);

/* The diffusion problem: −(a u′)′ = 1 on (0, 1), u(0) = u(1) = 0, q = u(1/2), with
 * log a = mean + sigma Σ_k √λ_k φ_k(x) ξ_k. */
typedef struct fwd_diffusion fwd_diffusion;

typedef enum { FWD_FEM, FWD_CVODE } fwd_solver;

typedef struct {
    double mean, sigma, length;
    fwd_solver solver;
    size_t order; /* of the elements; 0 for the default */
    /* An even number of equal elements, used at every point. With 0, one mesh is chosen for all
     * ordinary points, and it is refined at points where log a is too steep for it. */
    size_t elements;
} fwd_settings;

#define FWD_DEFAULT_SETTINGS ((fwd_settings){.mean = 0.1, .sigma = 1.0, .length = 0.1})

fwd_status fwd_diffusion_create(size_t dimension, const fwd_settings *settings,
                                fwd_diffusion **diffusion, fwd_error *error);
void fwd_diffusion_free(fwd_diffusion *diffusion);

const fwd_kl *fwd_diffusion_kl(const fwd_diffusion *diffusion);

/* The settings, with the order and the mesh of ordinary points filled in. */
fwd_settings fwd_diffusion_settings(const fwd_diffusion *diffusion);

/* values [count] = q. A point with no finite answer in double precision gets NaN or infinity. */
fwd_status fwd_diffusion_evaluate(const fwd_diffusion *diffusion, size_t count,
                                  const double *points, double *values, fwd_error *error);

/* log a and u for one point, at x = i / intervals for i = 0 … intervals. */
fwd_status fwd_diffusion_profile(const fwd_diffusion *diffusion, const double *point,
                                 size_t intervals, double *log_field, double *solution,
                                 fwd_error *error);

/* The largest relative differences from the elements' q over some points. */
typedef struct {
    double refinement; /* of q with every element halved: the discretisation error */
    double cvode;      /* of q by CVODE */
} fwd_accuracy;

/* CVODE takes a millisecond or two a point, so pass tens of points rather than thousands. */
fwd_status fwd_diffusion_check(const fwd_diffusion *diffusion, size_t count, const double *points,
                               fwd_accuracy *accuracy, fwd_error *error);

/* A benchmark model. */
typedef struct {
    const char *name;
    const char *summary;
    const char *inputs; /* the usual distributions, in the syntax of pce_inputs_parse */
    size_t min_dimension, max_dimension;
    /* q at one point. NULL for the diffusion model, which needs its settings and a set-up. */
    double (*formula)(size_t dimension, const double *point);
} fwd_model;

/* The built-in models, by position (NULL past the last) or by name (NULL if unknown). */
const fwd_model *fwd_model_at(size_t index);
const fwd_model *fwd_model_find(const char *name);

/* Any model, set up for one dimension. */
typedef struct fwd_function fwd_function;

/* Only the diffusion model reads `settings`. NULL stands for the defaults. */
fwd_status fwd_function_create(const fwd_model *model, size_t dimension,
                               const fwd_settings *settings, fwd_function **function,
                               fwd_error *error);
void fwd_function_free(fwd_function *function);

/* values [count] = q. A point outside the model's domain gets NaN or infinity. */
fwd_status fwd_function_evaluate(const fwd_function *function, size_t count, const double *points,
                                 double *values, fwd_error *error);

/* The diffusion problem behind a function, or NULL for the other models. */
const fwd_diffusion *fwd_function_diffusion(const fwd_function *function);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
