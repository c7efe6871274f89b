# The models that Collolab fitted, by maximum likelihood. Save this beside ratings.csv, and run: Rscript model.R
# It needs the packages lme4 and ordinal. `Rscript model.R linear` leaves out the ordinal models, which are slow.
{% if model.simulated %}
# The ratings are simulated.
{% endif %}
# x1, x2 and so on are columns of ratings.csv: standardised measures, centred contrasts and their products.
ratings <- read.csv("ratings.csv", encoding = "UTF-8", check.names = FALSE, na.strings = "")
names(ratings)[1] <- "rater"  # a spreadsheet's byte-order mark may stand before it

models <- list(
{% for one, fit in model.fits.items() %}
  list(
    name = {{ quoted(one.name) }},
    terms = c({% for column, term in one.terms.items() %}{{ column }} = {{ quoted(term) }}{{ ", " if not loop.last }}{% endfor %}),
{% set fixed, intercepts, slopes = fit.formula.fixed|join(" + "), fit.formula.intercepts, fit.formula.slopes %}
    linear = rating ~ {{ fixed }}{% for factor in intercepts %} + (1 | {{ factor }}){% endfor %}{% for column, factor in slopes %} + (0 + {{ column }} | {{ factor }}){% endfor %},
{# In an ordinal model, slopes go with their intercept. #}
    ordinal = ordered(rating) ~ {{ fixed }}{% for factor in intercepts %} + (1{% for column, by in slopes if by == factor %} + {{ column }}{% endfor %} | {{ factor }}){% endfor +%}
  ){{ "," if not loop.last }}
{% endfor %}
)

write_effects <- function(file, fitted) {
  effects <- do.call(rbind, lapply(models, function(model) {
    fit <- fitted(model)
    found <- coef(summary(fit))[names(model$terms), , drop = FALSE]
    data.frame(model = model$name, term = model$terms, estimate = found[, 1], se = found[, 2], aic = AIC(fit))
  }))
  print(effects, row.names = FALSE)
  write.csv(effects, file, row.names = FALSE, fileEncoding = "UTF-8")
}

write_effects("linear-effects.csv", function(model) lme4::lmer(model$linear, ratings, REML = FALSE))

# Their ordinal twins, whose estimates are log odds of a higher rating.
if (!"linear" %in% commandArgs(trailingOnly = TRUE)) {
  for (factor in intersect(c("rater", "item", "node"), names(ratings))) ratings[[factor]] <- as.factor(ratings[[factor]])
  write_effects("ordinal-effects.csv", function(model) ordinal::clmm(model$ordinal, data = ratings))
}
