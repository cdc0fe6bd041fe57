-- The Munsell system's hue families, in the order of its circle.
return { HUES = { "R", "YR", "Y", "GY", "G", "BG", "B", "PB", "P", "RP" } }
