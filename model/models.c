/* The table of benchmark models, and those of them that are formulas. */
#include <pcebench/model.h>

#include <math.h>
#include <strings.h>

/* Ishigami and Homma's function, with a = 7 and b = 0.1. */
static double ishigami(size_t dimension, const double *x) {
    (void)dimension;
    return sin(x[0]) * (1 + 0.1 * pow(x[2], 4)) + 7 * pow(sin(x[1]), 2);
}

/* The flow of water through a borehole between two aquifers, in m³ a year. */
static double borehole(size_t dimension, const double *x) {
    (void)dimension;
    const double radius = x[0], reach = x[1], upper_transmissivity = x[2], upper_head = x[3];
    const double lower_transmissivity = x[4], lower_head = x[5], length = x[6], conductivity = x[7];
    const double resistance =
        log(reach / radius) * (1 / upper_transmissivity + 1 / lower_transmissivity) +
        2 * length / (radius * radius * conductivity);
    return 2 * M_PI * (upper_head - lower_head) / resistance;
}

/* The weight of a light aircraft's wing, in pounds. The sweep is in degrees. */
static double wing_weight(size_t dimension, const double *x) {
    (void)dimension;
    const double area = x[0], fuel = x[1], aspect = x[2], cosine = cos(x[3] * M_PI / 180);
    const double pressure = x[4], taper = x[5], thickness = x[6], load_factor = x[7];
    const double gross_weight = x[8], paint = x[9];
    return 0.036 * pow(area, 0.758) * pow(fuel, 0.0035) * pow(aspect / (cosine * cosine), 0.6) *
               pow(pressure, 0.006) * pow(taper, 0.04) * pow(100 * thickness / cosine, -0.3) *
               pow(load_factor * gross_weight, 0.49) +
           area * paint;
}

/* Genz's families take a steepness c_i and a centre w_i for each input i = 1, 2, … Here c_i falls
 * as 1/i, and Σ c_i is the family's difficulty. */
static double first_steepness(size_t dimension, double difficulty) {
    double harmonic = 0;
    for (size_t i = 1; i <= dimension; i++) {
        harmonic += 1 / (double)i;
    }
    return difficulty / harmonic;
}

/* Multiples of the golden ratio, spread over [¼, ¾]. */
static double centre(size_t i) {
    const double multiple = (double)i * (sqrt(5) - 1) / 2;
    return 0.25 + 0.5 * (multiple - floor(multiple));
}

/* Σ c_i x_i. */
static double ridge(size_t dimension, const double *x, double difficulty) {
    double sum = 0;
    for (size_t i = 1; i <= dimension; i++) {
        sum += x[i - 1] / (double)i;
    }
    return first_steepness(dimension, difficulty) * sum;
}

/* exp(−Σ |c_i (x_i − w_i)|^power). */
static double peak(size_t dimension, const double *x, double difficulty, double power) {
    const double steepness = first_steepness(dimension, difficulty);
    double sum = 0;
    for (size_t i = 1; i <= dimension; i++) {
        sum += pow(fabs(steepness * (x[i - 1] - centre(i)) / (double)i), power);
    }
    return exp(-sum);
}

static double genz_oscillatory(size_t dimension, const double *x) {
    return cos(2 * M_PI * centre(1) + ridge(dimension, x, 9));
}

static double genz_corner_peak(size_t dimension, const double *x) {
    return pow(1 + ridge(dimension, x, 1), -(double)(dimension + 1));
}

static double genz_gaussian(size_t dimension, const double *x) {
    return peak(dimension, x, 5, 2);
}

static double genz_product_peak(size_t dimension, const double *x) {
    const double steepness = first_steepness(dimension, 9);
    double product = 1;
    for (size_t i = 1; i <= dimension; i++) {
        product /= 1 + pow(steepness * (x[i - 1] - centre(i)) / (double)i, 2);
    }
    return product;
}

static double kink(size_t dimension, const double *x) {
    return peak(dimension, x, 4, 1);
}

static const fwd_model models[] = {
    {"diffusion", "u(1/2) of a diffusion problem with a log-normal coefficient", "normal*2", 1,
     FWD_MAX_DIMENSION, NULL},
    {"ishigami", "a strongly nonlinear function with one interaction",
     "uniform(-3.141592653589793,3.141592653589793)*3", 3, 3, ishigami},
    {"borehole", "the flow of water through a borehole",
     "rw=uniform(0.05,0.15) r=uniform(100,50000) Tu=uniform(63070,115600) Hu=uniform(990,1110) "
     "Tl=uniform(63.1,116) Hl=uniform(700,820) L=uniform(1120,1680) Kw=uniform(9855,12045)",
     8, 8, borehole},
    {"wing-weight", "the weight of a light aircraft's wing",
     "Sw=uniform(150,200) Wfw=uniform(220,300) A=uniform(6,10) sweep=uniform(-10,10) "
     "pressure=uniform(16,45) taper=uniform(0.5,1) tc=uniform(0.08,0.18) Nz=uniform(2.5,6) "
     "Wdg=uniform(1700,2500) Wp=uniform(0.025,0.08)",
     10, 10, wing_weight},
    {"genz-oscillatory", "a plane wave", "uniform(0,1)*6", 1, FWD_MAX_DIMENSION, genz_oscillatory},
    {"genz-corner-peak", "a peak at the origin, with a pole just outside the cube",
     "uniform(0,1)*6", 1, FWD_MAX_DIMENSION, genz_corner_peak},
    {"genz-gaussian", "a smooth peak inside the cube", "uniform(0,1)*6", 1, FWD_MAX_DIMENSION,
     genz_gaussian},
    {"genz-product-peak", "a peak inside the cube, with poles near it", "uniform(0,1)*4", 1,
     FWD_MAX_DIMENSION, genz_product_peak},
    {"kink", "a continuous peak whose slope jumps along every axis", "uniform(0,1)*3", 1,
     FWD_MAX_DIMENSION, kink},
};

const fwd_model *fwd_model_at(size_t index) {
    return index < sizeof models / sizeof models[0] ? &models[index] : NULL;
}

const fwd_model *fwd_model_find(const char *name) {
    const fwd_model *model;
    for (size_t i = 0; (model = fwd_model_at(i)) != NULL; i++) {
        if (strcasecmp(model->name, name) == 0) {
            break;
        }
    }
    return model;
}
