# Phase diagrams side by side, with the line on which half of the trials succeed.
#   heading, methods[], fractions (1 if the axes are M/N and s/M)
#   $cells: a grid for each method, with rows of x, y, left, right, bottom, top, probability
columns = |methods| <= 4 ? |methods| : 3
rows = (|methods| + columns - 1) / columns
side = 230.0
margin = columns == 1 ? 170 : 0
width = 75 + columns * (side + 20) + 85 + 2 * margin
height = 44 + rows * (side + 32) + 58
eval canvas(width, height)

stats $cells using 3:4 name "X" nooutput
stats $cells using 5:6 name "Y" nooutput
set contour base
set cntrparam levels discrete 0.5
unset surface
do for [i = 1:|methods|] {
    eval sprintf("set table $half%d", i)
    splot $cells index i - 1 using 1:2:7 with lines
    unset table
}
set surface
unset contour

set xrange [X_min_x:X_max_y]
set yrange [Y_min_x:Y_max_y]
set cbrange [0:1]
set cblabel "probability of recovery"
if (fractions) { set xtics 0.25; set ytics 0.25 } else { set xtics rotate by 45 right }
set border 15 front
set style fill solid 1 border
unset grid
unset key
set multiplot title heading."; the line marks 50%" noenhanced
do for [i = 1:|methods|] {
    across = (i - 1) % columns
    down = (i - 1) / columns
    set lmargin at screen (margin + 75 + across * (side + 20)) / width
    set rmargin at screen (margin + 75 + across * (side + 20) + side) / width
    set tmargin at screen 1 - (76 + down * (side + 32)) / height
    set bmargin at screen 1 - (76 + down * (side + 32) + side) / height
    set title methods[i] offset 0, -0.7
    lowest = i + columns > |methods|
    set xlabel (!lowest ? "" : fractions ? "samples / terms, M/N" : "samples M")
    set ylabel (across > 0 ? "" : fractions ? "sparsity / samples, s/M" : "sparsity s")
    set format x (lowest ? "%g" : "")
    set format y (across > 0 ? "" : "%g")
    if (i == columns) { set colorbox } else { unset colorbox }
    # The contour is white on black, so that it shows on every colour.
    eval sprintf("plot $cells index %d using 1:2:3:4:5:6:7 with boxxyerror linewidth 0.3 linecolor palette, $half%d with lines linewidth 3.5 linecolor 'black', $half%d with lines linewidth 1.5 linecolor 'white'", i - 1, i, i)
}
