load_growth <- function() read.csv(read.dcf("settings.dcf")[1, "table"], stringsAsFactors = TRUE)
