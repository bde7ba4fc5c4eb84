/* What the diffusion problems share: their settings, and the coefficient that a field makes. */
#ifndef MODEL_FIELD_FIELD_H
#define MODEL_FIELD_FIELD_H

#include "model/field/kl.h"

typedef enum {
    FWD_LOGNORMAL, /* a = exp(mean + g) */
    FWD_AFFINE,    /* a = exp(mean) (1 + g); there is no q where that is not positive */
} fwd_coefficient;

/* What a model adds to fwd_settings. Zeros give the slides' problem. */
typedef struct {
    fwd_kernel kernel;
    fwd_coefficient coefficient;
    size_t nodes; /* the outputs are u at so many inner points of each axis, or q where it is 0 */
} fwd_variant;

extern const fwd_setting fwd_mean_setting, fwd_sigma_setting, fwd_length_setting, fwd_order_setting,
    fwd_elements_setting, fwd_kernel_setting, fwd_coefficient_setting, fwd_nodes_setting;

/* The start of a model's list of settings. */
#define FWD_FIELD_SETTINGS                                                                         \
    &fwd_mean_setting, &fwd_sigma_setting, &fwd_length_setting, &fwd_order_setting,                \
        &fwd_elements_setting, &fwd_kernel_setting, &fwd_coefficient_setting, &fwd_nodes_setting
enum { FWD_FIELD_SETTING_COUNT = 8 };

/* Reads the values of those. */
fwd_settings fwd_field_settings(const double *values, fwd_variant *variant);

fwd_status fwd_field_check(const fwd_settings *settings, fwd_error *error);

/* The modes along one axis. Where they jump, it fits the mesh to them or checks that it fits. */
fwd_status fwd_field_expand(fwd_kernel kernel, size_t dimension, fwd_settings *settings,
                            fwd_kl **kl, fwd_error *error);

/* Turns values of the field into log a − mean. */
void fwd_log_coefficient(fwd_coefficient coefficient, size_t count, double *values);

/* Fixed points, numbered from 1, that are rougher than ordinary ones. They choose a mesh. */
void fwd_field_probe(size_t number, size_t dimension, double *point);

/* The larger of `worst` and the values' relative difference. A NaN is kept, unlike in fmax. */
double fwd_worse(double worst, double value, double reference);

#endif
