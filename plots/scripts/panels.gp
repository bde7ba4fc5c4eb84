# Panels side by side, each with the same curves on a logarithmic axis, over one legend.
#   heading, x_label, y_label, y_limit, titles[], curves[]
#   $values: a set for each panel, with rows of x and then a value for each curve
eval canvas(1000, 440)
set multiplot layout 1, |titles| title heading noenhanced \
    margins 0.08, 0.98, 0.27, 0.85 spacing 0.07
set xlabel x_label
eval log_axis("y")
set offsets graph 0.03, graph 0.03, 0, 0
set autoscale xfix
unset mytics
set yrange [1:y_limit]

do for [panel = 1:|titles|] {
    set title titles[panel]
    set ylabel (panel == 1 ? y_label : "")
    if (panel == |titles|) { set key at screen 0.53, 0.02 center bottom maxrows 2 } else { unset key }
    plot for [i = 1:|curves|] $values index panel - 1 using 1:(column(i + 1)) \
        with linespoints linetype i title curves[i]
}
unset multiplot
