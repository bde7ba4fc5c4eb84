# Orthonormal polynomials above, and the same times the Christoffel weight below.
#   degree, families[]
#   $values: a set for each family, with rows of x, three plain values and three weighted ones
eval canvas(1000, 560)
set multiplot layout 2, |families| margins 0.07, 0.98, 0.15, 0.86 spacing 0.05, 0.14 \
    title sprintf("Polynomials up to degree %d, plain and weighted", int(degree)) noenhanced
set autoscale xfix
set yrange [-5:5]
set ytics 2

do for [weighted = 0:1] {
    do for [family = 1:|families|] {
        set title families[family] . (weighted ? ", weighted" : "")
        set xlabel (weighted ? "ξ" : "")
        set ylabel (family > 1 ? "" : weighted ? "w φ" : "φ")
        if (weighted && family == 1) { set key at screen 0.53, 0.01 center bottom maxrows 1 } else { unset key }
        plot for [i = 1:3] $values index family - 1 using 1:(column(1 + i + 3 * weighted)) \
            with lines linetype i title sprintf("degree %d", int(degree * (i - 1) / 2))
    }
}
unset multiplot
