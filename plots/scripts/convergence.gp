# Error against sample count: the median over trials, in a band between the quartiles.
#   heading, methods[], styles (optional)
#   $errors: a set for each method, with rows of samples, q25, median, q75
eval canvas(780, 490)
set title heading
set xlabel "model runs M"
set ylabel "RMS error on the test samples"
eval log_axis("y")
set key outside right top

stats $errors using 1 nooutput
margin = STATS_max > STATS_min ? 0.03 * (STATS_max - STATS_min) : 1
set xrange [STATS_min - margin : STATS_max + margin]
if (STATS_max >= 20 * STATS_min) {
    set logscale x
    set xrange [STATS_min / 1.1 : STATS_max * 1.1]
    set for [power = 0:5] xtics add (2 * 10**power, 5 * 10**power)
}

plot for [i = 1:|methods|] $errors index i - 1 using 1:2:4 with filledcurves linetype style_of(i) notitle, \
     for [i = 1:|methods|] $errors index i - 1 using 1:3 with linespoints \
         linetype style_of(i) dashtype dashes(style_of(i)) title methods[i]
