# The style of every figure.

# "eval canvas(width, height)" sizes the figure in points. A PNG has two pixels to the point.
canvas(width, height) = image_format eq "svg" \
    ? sprintf("set terminal svg size %d,%d dynamic enhanced font 'DejaVu Sans,12' background 'white'", \
              int(width), int(height)) \
    : sprintf("set terminal pngcairo size %d,%d enhanced font 'DejaVu Sans,12' fontscale 1.5 linewidth 2 pointscale 2", \
              int(2 * width), int(2 * height))
eval canvas(720, 480)

# Line types 1 to 8: Okabe and Ito's colours, which colour-blind readers can tell apart (with
# a wine red for their yellow), each with its own point shape. "dashtype dashes(i)" tells later
# rounds of the same colours apart.
colours = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #882255"
shapes = "7 5 9 13 11 6 4 8"
do for [style_index = 1:8] {
    set linetype style_index linecolor rgb word(colours, style_index) linewidth 2 \
        pointtype int(word(shapes, style_index)) pointsize 0.7
}
set linetype cycle 8
dashes(i) = (i - 1) / 8 % 5 + 1

# The line type of the i-th curve: the i-th word of styles, if the figure sets that.
style_of(i) = exists("styles") ? int(word(styles, i)) : i

# Viridis, which is even in lightness and survives printing in grey.
set palette defined (0 "#440154", 1 "#3b528b", 2 "#21918c", 3 "#5ec962", 4 "#fde725")

set border 3 linecolor rgb "#404040" linewidth 1
set tics nomirror out scale 0.6, 0.3 textcolor rgb "#202020"
set grid back linetype 1 linecolor rgb "#e4e4e4" linewidth 0.7
set style fill transparent solid 0.18 noborder
set key Left reverse samplen 2.5 spacing 1.15

# Text is shown as it is, since it may be a user's. Add "enhanced" where a script's own text has
# markup, and "noenhanced" to every label and multiplot title.
set title noenhanced
set key noenhanced
set xlabel noenhanced
set ylabel noenhanced
set cblabel noenhanced
set xtics noenhanced
set ytics noenhanced

# "eval log_axis('y')" makes an axis logarithmic, with powers of ten.
log_axis(axis) = sprintf("set logscale %s; set %stics enhanced; set format %s '10^{%%T}'", \
                         axis, axis, axis)
