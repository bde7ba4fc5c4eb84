/* The diffusion problem and its field, in more detail than a fwd_function shows. */
#ifndef MODEL_DIFFUSION_H
#define MODEL_DIFFUSION_H

#include <pcebench/model.h>

/* The Karhunen-Loève expansion: the eigenpairs (λ_k, φ_k) of a kernel on (0, 1), largest first,
 * with ∫φ_k² = 1 and φ_k positive where it starts. */
typedef struct fwd_kl fwd_kl;

void fwd_kl_free(fwd_kl *kl);

/* [dimension]. Those under rounding level are 0, and so are their modes. */
const double *fwd_kl_eigenvalues(const fwd_kl *kl);

/* How many of the last modes are under rounding level. Their inputs have no effect. */
size_t fwd_kl_lost_modes(const fwd_kl *kl);

/* modes[k] = φ_{k+1}(x), for k < dimension and x in [0, 1]. */
void fwd_kl_modes(const fwd_kl *kl, double x, double *modes);

/* The diffusion problem: −(a u′)′ = 1 on (0, 1), u(0) = u(1) = 0, q = u(1/2), with
 * log a = mean + sigma Σ_k √λ_k φ_k(x) ξ_k. fwd_function_set_up offers other fields too. */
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

void fwd_diffusion_free(fwd_diffusion *diffusion);

const fwd_kl *fwd_diffusion_kl(const fwd_diffusion *diffusion);

/* The settings, with the order and the mesh of ordinary points filled in. */
fwd_settings fwd_diffusion_settings(const fwd_diffusion *diffusion);

/* values [count] = q. A point with no finite answer in double precision gets NaN or infinity. */
fwd_status fwd_diffusion_evaluate(const fwd_diffusion *diffusion, size_t count,
                                  const double *points, double *values, fwd_error *error);

/* Also gradients [count][dimension] = ∇q, by one adjoint solve on the mesh that gave q. */
fwd_status fwd_diffusion_gradient(const fwd_diffusion *diffusion, size_t count,
                                  const double *points, double *values, double *gradients,
                                  fwd_error *error);

/* log a and u for one point, at x = i / intervals for i = 0 … intervals. `log_field` may be
 * NULL. */
fwd_status fwd_diffusion_profile(const fwd_diffusion *diffusion, const double *point,
                                 size_t intervals, double *log_field, double *solution,
                                 fwd_error *error);

/* CVODE takes a millisecond or two a point, so pass tens of points rather than thousands. */
fwd_status fwd_diffusion_check(const fwd_diffusion *diffusion, size_t count, const double *points,
                               fwd_accuracy *accuracy, fwd_error *error);

/* The diffusion problem behind a function, or NULL for the other models. */
const fwd_diffusion *fwd_function_diffusion(const fwd_function *function);

#endif
