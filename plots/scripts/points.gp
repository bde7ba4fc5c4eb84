# The points of each strategy, for two inputs of each law. A row shares its axes.
#   degree, count, laws[], strategies[]
#   $points: a set for each law and strategy, with rows of x1, x2; NaN where there is no such design
eval canvas(1200, 560)
set multiplot layout |laws|, |strategies| margins 0.065, 0.99, 0.06, 0.86 spacing 0.012, 0.06 \
    title sprintf("%d points of each strategy, at total degree %d", int(count), int(degree)) noenhanced
unset key
unset grid
set border 15
set size square
set tics font ",9"

do for [law = 1:|laws|] {
    first = (law - 1) * |strategies|
    set autoscale
    stats $points index first : first + |strategies| - 1 using 1:2 nooutput
    high = 1.04 * (STATS_max_x > STATS_max_y ? STATS_max_x : STATS_max_y)
    low = STATS_min_x < 0 ? -high : -0.04 * high
    set xrange [low:high]
    set yrange [low:high]
    step = high < 2 ? 1 : high < 30 ? 10 : 50
    set xtics step
    set ytics step
    do for [i = 1:|strategies|] {
        set title (law == 1 ? strategies[i] : "") offset 0, -0.5
        set ylabel (i == 1 ? laws[law] : "")
        set format y (i == 1 ? "%g" : "")
        plot $points index first + i - 1 using 1:2 with points linetype i pointtype 7 pointsize 0.22, \
             $points index first + i - 1 every ::0::0 using ((low + high) / 2):((low + high) / 2): \
                 (valid(1) ? "" : "does not exist") with labels font ",10"
    }
}
unset multiplot
