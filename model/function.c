/* One interface to every model. */
#include "model/error.h"

#include <stdlib.h>

struct fwd_function {
    const fwd_model *model;
    size_t dimension;
    fwd_diffusion *diffusion; /* NULL for a formula */
};

static fwd_status check_dimension(const fwd_model *model, size_t dimension, fwd_error *error) {
    if (dimension >= model->min_dimension && dimension <= model->max_dimension) {
        return FWD_OK;
    }
    if (model->min_dimension == model->max_dimension) {
        return FWD_FAIL(error, FWD_INVALID, "the model %s takes %zu inputs, not %zu", model->name,
                        model->min_dimension, dimension);
    }
    return FWD_FAIL(error, FWD_INVALID, "the model %s takes from %zu to %zu inputs, not %zu",
                    model->name, model->min_dimension, model->max_dimension, dimension);
}

fwd_status fwd_function_create(const fwd_model *model, size_t dimension,
                               const fwd_settings *settings, fwd_function **function,
                               fwd_error *error) {
    *function = NULL;
    fwd_diffusion *diffusion = NULL;
    fwd_status status = check_dimension(model, dimension, error);
    if (status == FWD_OK && model->formula == NULL) {
        status = fwd_diffusion_create(dimension, settings ? settings : &FWD_DEFAULT_SETTINGS,
                                      &diffusion, error);
    }
    if (status != FWD_OK) {
        return status;
    }
    *function = malloc(sizeof **function);
    if (*function == NULL) {
        fwd_diffusion_free(diffusion);
        return FWD_OUT_OF_MEMORY(error);
    }
    **function = (fwd_function){.model = model, .dimension = dimension, .diffusion = diffusion};
    return FWD_OK;
}

void fwd_function_free(fwd_function *function) {
    if (function != NULL) {
        fwd_diffusion_free(function->diffusion);
        free(function);
    }
}

fwd_status fwd_function_evaluate(const fwd_function *function, size_t count, const double *points,
                                 double *values, fwd_error *error) {
    if (function->diffusion != NULL) {
        return fwd_diffusion_evaluate(function->diffusion, count, points, values, error);
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = function->model->formula(function->dimension, points + i * function->dimension);
    }
    return FWD_OK;
}

const fwd_diffusion *fwd_function_diffusion(const fwd_function *function) {
    return function->diffusion;
}
