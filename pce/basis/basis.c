/* A basis as a list of terms. */
#include "pce/basis/basis.h"

#include "pce/inputs/polynomials.h"

#include <string.h>

pce_basis *pce_basis_allocate(const pce_inputs *inputs, size_t size, size_t factor_count) {
    pce_arena arena = {0};
    pce_basis *basis = PCE_NEW(&arena, pce_basis, 1);
    if (!basis) {
        return NULL;
    }
    basis->terms.count = size;
    basis->terms.first_factor = PCE_NEW(&arena, size_t, size + 1);
    basis->terms.factors = PCE_NEW(&arena, pce_factor, factor_count);
    basis->axes = PCE_NEW(&arena, pce_recurrence, pce_inputs_count(inputs));
    basis->parts.first_of_input = PCE_NEW(&arena, uint32_t, pce_inputs_count(inputs));
    basis->inputs = pce_inputs_copy(inputs);
    basis->arena = arena;
    if (arena.failed || !basis->inputs) {
        pce_basis_free(basis);
        return NULL;
    }
    return basis;
}

static pce_status prepare_axes(pce_basis *basis, pce_error *error) {
    for (size_t term = 0; term < basis->terms.count; term++) {
        unsigned total = 0;
        for (size_t k = basis->terms.first_factor[term]; k < basis->terms.first_factor[term + 1];
             k++) {
            const pce_factor factor = basis->terms.factors[k];
            pce_recurrence *axis = &basis->axes[factor.input];
            axis->degree = factor.degree > axis->degree ? factor.degree : axis->degree;
            total += factor.degree;
        }
        basis->degree = total > basis->degree ? total : basis->degree;
    }
    if (basis->degree > PCE_MAX_DEGREE) {
        return pce_fail(error, PCE_TOO_LARGE, "a term has degree %u; the limit is %d",
                        basis->degree, PCE_MAX_DEGREE);
    }
    basis->parts.first_compound = 1;
    for (size_t i = 0; i < pce_inputs_count(basis->inputs); i++) {
        pce_recurrence *axis = &basis->axes[i];
        const pce_input *input = pce_inputs_at(basis->inputs, i);
        if (axis->degree > pce_input_max_degree(input)) {
            return pce_fail(error, PCE_INVALID,
                            "a term has degree %u in %s, whose polynomials end at degree %u",
                            axis->degree, input->name, pce_input_max_degree(input));
        }
        basis->parts.first_of_input[i] = (uint32_t)basis->parts.first_compound;
        basis->parts.first_compound += axis->degree;
        axis->a = PCE_NEW(&basis->arena, double, axis->degree + 1);
        axis->b = PCE_NEW(&basis->arena, double, axis->degree + 1);
        if (basis->arena.failed) {
            return pce_out_of_memory(error);
        }
        pce_input_recurrence(input, axis->degree, axis->a, axis->b);
    }
    return PCE_OK;
}

pce_status pce_basis_finish(pce_basis *draft, pce_basis **basis, pce_error *error) {
    pce_status status = prepare_axes(draft, error);
    if (status == PCE_OK) {
        status = pce_split_terms(&draft->terms, &draft->arena, &draft->parts, error);
    }
    if (status == PCE_OK) {
        status = pce_lay_tiles(&draft->terms, &draft->parts, &draft->arena, &draft->tiling, error);
    }
    if (status != PCE_OK) {
        pce_basis_free(draft);
        return status;
    }
    *basis = draft;
    return PCE_OK;
}

pce_status pce_basis_from_indices(const pce_inputs *inputs, size_t term_count,
                                  const uint16_t *indices, pce_basis **basis, pce_error *error) {
    *basis = NULL;
    if (term_count > PCE_MAX_TERMS) {
        return pce_fail(error, PCE_TOO_LARGE, "the basis has %zu terms; the limit is %d",
                        term_count, PCE_MAX_TERMS);
    }
    const size_t input_count = pce_inputs_count(inputs);
    size_t factor_count = 0;
    for (size_t k = 0; k < term_count * input_count; k++) {
        factor_count += indices[k] > 0;
    }
    pce_basis *draft = pce_basis_allocate(inputs, term_count, factor_count);
    if (!draft) {
        return pce_out_of_memory(error);
    }
    size_t next = 0;
    for (size_t term = 0; term < term_count; term++) {
        for (size_t i = 0; i < input_count; i++) {
            const uint16_t degree = indices[term * input_count + i];
            if (degree > 0) {
                draft->terms.factors[next++] = (pce_factor){(uint16_t)i, degree};
            }
        }
        draft->terms.first_factor[term + 1] = next;
    }
    return pce_basis_finish(draft, basis, error);
}

pce_status pce_basis_subset(const pce_basis *basis, size_t term_count, const size_t *terms,
                            pce_basis **subset, pce_error *error) {
    *subset = NULL;
    const pce_factor *factors = NULL;
    size_t factor_count = 0;
    for (size_t k = 0; k < term_count; k++) {
        if (terms[k] >= basis->terms.count) {
            return pce_fail(error, PCE_INVALID, "term %zu is not in a basis of %zu terms", terms[k],
                            basis->terms.count);
        }
        factor_count += pce_basis_term(basis, terms[k], &factors);
    }
    pce_basis *draft = pce_basis_allocate(basis->inputs, term_count, factor_count);
    if (!draft) {
        return pce_out_of_memory(error);
    }
    for (size_t k = 0; k < term_count; k++) {
        const size_t count = pce_basis_term(basis, terms[k], &factors);
        memcpy(draft->terms.factors + draft->terms.first_factor[k], factors,
               count * sizeof *factors);
        draft->terms.first_factor[k + 1] = draft->terms.first_factor[k] + count;
    }
    return pce_basis_finish(draft, subset, error);
}

void pce_basis_free(pce_basis *basis) {
    if (basis) {
        pce_inputs_free(basis->inputs);
        pce_arena_free(&basis->arena);
    }
}

const pce_inputs *pce_basis_inputs(const pce_basis *basis) {
    return basis->inputs;
}

size_t pce_basis_size(const pce_basis *basis) {
    return basis->terms.count;
}

unsigned pce_basis_degree(const pce_basis *basis) {
    return basis->degree;
}

size_t pce_basis_term(const pce_basis *basis, size_t term, const pce_factor **factors) {
    return pce_term_factors(&basis->terms, term, factors);
}
