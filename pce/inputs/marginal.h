/* Inside one input.
 *
 * A *form* is a distribution as it is written down. It turns its parameters into a *law* of a base
 * variable t, and a map from t to the physical value x. Forms may share a law: the normal and the
 * lognormal differ only in the map. The polynomials take ξ, which is t itself unless the input is
 * truncated or has levels. */
#ifndef PCE_INPUTS_MARGINAL_H
#define PCE_INPUTS_MARGINAL_H

#include "pce/core/memory.h"

#include <pcebench/pce/basis.h>

typedef struct pce_marginal pce_marginal;

/* x ↦ (v − shift) / scale, where v is (x − offset)^power, or log(x − offset) for a power of 0. */
typedef struct {
    double offset, power, shift, scale;
} pce_map;

double pce_map_forward(const pce_map *map, double x);
double pce_map_back(const pce_map *map, double mapped);
double pce_map_slope(const pce_map *map, double x);

/* Inputs of one group have equilibrium measures of one form. */
typedef enum {
    PCE_GROUP_BOUNDED,
    PCE_GROUP_NORMAL,
    PCE_GROUP_GAMMA,
    PCE_GROUP_UNBOUNDED, /* any other */
    PCE_GROUP_LEVELS,
    PCE_GROUP_COUNT,
} pce_law_group;

typedef struct {
    pce_family family;
    pce_law_group group;
    pce_interval support; /* of t */
    /* At t + step. They come apart so that the distance to a bound can keep all its digits. */
    double (*log_density)(const pce_marginal *m, double t, double step);
    /* P(T ≤ t), or P(T > t) if `upper`, for t in the support; and its inverse. A classical law may
     * leave the inverse to a search. */
    double (*tail)(const pce_marginal *m, double t, bool upper);
    double (*quantile)(const pce_marginal *m, double probability, bool upper);
    /* The quantile of φ_degree² ρ. */
    double (*induced)(const pce_marginal *m, unsigned degree, double probability);
    /* a[n] and b[n] of pce_input_recurrence, for n ≤ max_degree. */
    void (*recurrence)(const pce_marginal *m, unsigned n, double *a, double *b);

    /* The rest may be NULL. */
    double (*draw)(const pce_marginal *m, pce_rng *rng); /* else the quantile of a uniform draw */
    double (*nearest)(const pce_marginal *m, double t);  /* of the levels, if it has them */
    /* Where the zeros of φ_degree lie, in ξ and for a real degree; else the recurrence tells. */
    pce_interval (*zeros)(const pce_marginal *m, double degree);
    /* log w, where w |φ_n| levels out at high degree. */
    double (*log_envelope)(const pce_marginal *m, double xi);
    const struct pce_classical *classical; /* what pce_classical_induced needs */
} pce_law;

typedef struct {
    const char *name;
    const char *usage;
    size_t count; /* of parameters; 0 where it takes a list of values */
    const char *keywords[4];
    double defaults[4]; /* NaN where the parameter is required */
    /* Overwrites the parameters that a mean and an sd determine. NULL if they do not apply. */
    pce_status (*match_moments)(double mean, double sd, double *parameters, pce_error *error);
    bool either_moment; /* one will do, and the other is then NaN */
    bool takes_file;    /* its list may be written as FILE,COLUMN */
    /* Checks m->parameters, or the list in `spec`, and sets m->law and what that law needs. */
    pce_status (*define)(pce_marginal *m, const pce_input_spec *spec, pce_arena *arena,
                         pce_error *error);
} pce_form;

/* The values of a choice or of data, ascending. */
typedef struct {
    size_t count;
    double *values;
    double *weights;    /* in proportion to the probabilities */
    const char **words; /* or NULL */
    bool weighted;      /* not all weights are 1 */
} pce_levels;

struct pce_marginal {
    /* What was declared. */
    const pce_form *form;
    double parameters[4];
    double shift;
    pce_interval truncation; /* infinite where it cuts nothing off */
    pce_levels levels;

    /* What the form defines. */
    const pce_law *law;
    double shape[2];
    double log_norm;      /* a constant of the law's density */
    double centre;        /* a typical t, and the density's kink if it has one */
    pce_map base;         /* x to t */
    pce_interval support; /* of x */
    bool discrete;
    double margin[2]; /* how far a point may lie below and above the support */

    /* What follows from that. */
    pce_map standard;   /* x to ξ */
    pce_interval range; /* of t */
    pce_interval reach; /* of x, for predictions */
    unsigned max_degree;
    double *a, *b;         /* a computed recurrence, [max_degree + 1] */
    struct pce_mesh *mesh; /* see laws/mesh.c */
    struct pce_atoms *atoms;
    struct pce_score_table *_Atomic *scores; /* made on first use, and freed with the list */
};

pce_status pce_form_find(const char *name, const pce_form **form, pce_error *error);

/* The two steps of making a marginal. The first is cheap, and is enough for comparing.
 * Data that is a column `of_rows` needs no orthonormal basis, and gets Legendre's, which does not
 * swing between its values. */
pce_status pce_marginal_define(const pce_form *form, const pce_input_spec *spec, pce_arena *arena,
                               pce_marginal *m, pce_error *error);
pce_status pce_marginal_complete(pce_marginal *m, bool of_rows, pce_arena *arena, pce_error *error);
bool pce_marginal_equal(const pce_marginal *one, const pce_marginal *other);

/* Its shift, min and max, as far as it has them. Returns their number. */
enum { PCE_MAX_CHANGES = 3 };
size_t pce_marginal_changes(const pce_marginal *m, pce_keyword keywords[PCE_MAX_CHANGES]);

/* The nearest finite x between the bounds; and the physical value at t, kept there. */
double pce_marginal_confine(const pce_marginal *m, double x);
static inline double pce_marginal_value(const pce_marginal *m, double t) {
    const double x =
        m->base.power == 1 ? m->base.shift + m->base.scale * t : pce_map_back(&m->base, t);
    return x > m->support.lo && x < m->support.hi ? x : pce_marginal_confine(m, x);
}

/* How far a value may miss a bound or level x once a file has rounded it. */
double pce_marginal_slack(const pce_marginal *m, double x);

/* The t with the given probability below it, or above it if `upper`. */
double pce_marginal_quantile(const pce_marginal *m, double probability, bool upper);

/* The t whose normal score is z. */
double pce_marginal_at_score(const pce_marginal *m, double z);

/* pce_law.zeros, for any law. */
pce_interval pce_marginal_zeros(const pce_marginal *m, double degree);

static inline double pce_input_draw(const pce_input *input, pce_rng *rng) {
    const pce_marginal *m = input->marginal;
    return pce_marginal_value(m, m->law->draw ? m->law->draw(m, rng)
                                              : m->law->quantile(m, pce_rng_uniform(rng), false));
}

bool pce_same_values(size_t count, const double *one, const double *other);

/* For a name or a word: fails if it is empty or too long, or holds a control character. */
pce_status pce_check_label(const char *kind, const char *label, pce_error *error);

#endif
