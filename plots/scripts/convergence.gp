# Error against sample count: the median over trials, in a band between the quartiles.
#   heading, methods[]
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

plot for [i = 1:|methods|] $errors index i - 1 using 1:2:4 with filledcurves linetype i notitle, \
     for [i = 1:|methods|] $errors index i - 1 using 1:3 with linespoints \
         linetype i dashtype dashes(i) title methods[i]
