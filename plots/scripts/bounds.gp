# The growth of the bound K² with the degree: plain above, and weighted below.
#   families[]
#   $bounds: a set for each family, with rows of degree, plain, weighted and Nevai's bound
eval canvas(1000, 560)
set multiplot layout 2, |families| margins 0.09, 0.98, 0.16, 0.86 spacing 0.07, 0.08 \
    title "The largest square of any polynomial up to degree p" noenhanced
set logscale x 2
set xtics 1, 4
set xrange [0.85:150]
unset key

eval log_axis("y")
unset mytics
set yrange [1:*]
do for [family = 1:|families|] {
    set title families[family]
    set ylabel (family == 1 ? "K², unweighted" : "")
    plot $bounds index family - 1 using 1:2 with linespoints linetype 2
}

unset title
set xlabel "degree p"
set yrange [1:100]
set format y "%g"
set ytics (1, 2, 5, 10, 20, 50, 100)
do for [family = 1:|families|] {
    set ylabel (family == 1 ? "K², weighted" : "")
    if (family == 1) { set key at screen 0.53, 0.01 center bottom maxrows 1 } else { unset key }
    plot keyentry with linespoints linetype 2 title "unweighted", \
         $bounds index family - 1 using 1:3 with linespoints linetype 1 title "weighted", \
         $bounds index family - 1 using 1:4 with lines linetype 7 dashtype 2 title "Nevai's bound"
}
unset multiplot
