# The Karhunen-Loève spectrum and first modes, and sample fields with their solutions.
#   heading, mode_count, sample_count
#   $spectrum: k, eigenvalue      $modes: x, then each mode
#   $samples: a set for each sample, with rows of x, log a, u
eval canvas(940, 680)
set multiplot layout 2, 2 title heading noenhanced
set key off

set title "Eigenvalues"
set xlabel "k"
set ylabel "λ_k" enhanced
stats [*:*][*:*] $spectrum using 1:2 nooutput
set xrange [0 : STATS_max_x + 1]
set yrange [STATS_min_y / 3 : STATS_max_y * 3]
eval log_axis("y")
plot $spectrum using 1:2 with points linetype 1
unset logscale y
set format y

set title "First modes"
set xlabel "x"
set ylabel "φ_k(x)" enhanced
set xrange [0:1]
set yrange [*:*]
set offsets 0, 0, graph 0.05, graph 0.2
set key inside bottom center horizontal samplen 1.5
plot for [k = 1:mode_count] $modes using 1:k + 1 with lines linetype k title sprintf("%d", k)
set key off
unset offsets

set title "Sample fields"
set ylabel "log a(x)"
plot for [i = 1:sample_count] $samples index i - 1 using 1:2 with lines linetype i

set title "Their solutions, with q = u(1/2) marked"
set ylabel "u(x)"
plot for [i = 1:sample_count] $samples index i - 1 using 1:3 with lines linetype i, \
     for [i = 1:sample_count] $samples index i - 1 using 1:($1 == 0.5 ? $3 : NaN) \
         with points linetype i pointtype 7

unset multiplot
