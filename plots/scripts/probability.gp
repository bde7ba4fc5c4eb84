# The probability of recovery along one line of cells, with Wilson's 95% intervals.
#   heading, axis, methods[], styles (optional), trials
#   $cells: a set for each method, with rows of position, probability
eval canvas(780, 460)
set title heading
set xlabel axis
set ylabel "probability of recovery"
set key outside right top

stats $cells using 1 nooutput
margin = STATS_max > STATS_min ? 0.04 * (STATS_max - STATS_min) : 1
set xrange [STATS_min - margin : STATS_max + margin]
set yrange [-0.03:1.03]
if (STATS_max == STATS_min) { set xtics 1 }

wilson(p, side) = (p * trials + 1.92 + side * 1.96 * sqrt(trials * p * (1 - p) + 0.96)) / (trials + 3.84)
plot for [i = 1:|methods|] $cells index i - 1 using 1:2:(wilson($2, -1)):(wilson($2, 1)) \
         with yerrorbars linetype style_of(i) linewidth 1 notitle, \
     for [i = 1:|methods|] $cells index i - 1 using 1:2 with linespoints \
         linetype style_of(i) dashtype dashes(style_of(i)) title methods[i]
