pcebench_library(plot SOURCES *.c LINK PkgConfig::GLIB m)
pcebench_embed(plot plot_scripts scripts/*.gp)
