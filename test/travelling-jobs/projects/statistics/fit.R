source("R/load.R")
model <- lm(height ~ dose + group, load_growth())
print(summary(model))
saveRDS(coef(model), "coefficients.rds")
