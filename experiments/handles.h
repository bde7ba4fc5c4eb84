/* Lets g_autoptr release the handles of the pce library. */
#ifndef EXPERIMENTS_HANDLES_H
#define EXPERIMENTS_HANDLES_H

#include <glib.h>
#include <pcebench/pce.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(pce_rng, pce_rng_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pce_inputs, pce_inputs_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pce_basis, pce_basis_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pce_matrix, pce_matrix_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pce_expansion, pce_expansion_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pce_surrogate, pce_surrogate_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pce_campaign, pce_campaign_free)

#endif
