# Answers one request in JSON, from standard input to standard output.
#
# A fit gives each held-out task's prior: the mean and covariance of the linear predictor at its rows. The
# covariance holds the task's own random effects and the uncertainty of what all tasks share.
library(splines)
request <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE, simplifyMatrix = FALSE)
task <- request$task

read_table <- function() {
  table <- as.data.frame(eval(str2lang(request$source)))
  table <- na.omit(table[c(task, request$inputs, request$y, setdiff(request$out_of, ""))])
  table[[task]] <- factor(as.character(table[[task]]))
  if (is.factor(table[[request$y]])) table[[request$y]] <- as.integer(table[[request$y]]) - 1
  table
}

model_formula <- function(right) {
  left <- request$y
  if (request$log) left <- sprintf("log(%s)", left)
  if (nzchar(request$out_of)) left <- sprintf("cbind(%s, %s - %s)", left, request$out_of, left)
  as.formula(paste(left, "~", right), env = globalenv())
}

# The model matrix as a function of new rows, with the knots and scalings of `training`.
design_of <- function(formula, training) {
  frame <- model.frame(formula, training)
  layout <- delete.response(terms(frame))
  function(rows) model.matrix(layout, model.frame(layout, rows, xlev = .getXlevels(layout, frame)))
}

fixed_design <- function(training) design_of(lme4::nobars(model_formula(request$lme4)), training)

sandwich <- function(outer, inner) outer %*% as.matrix(inner) %*% t(outer)

# A level that training saw, such as a test item, keeps its estimate. Any other is a new draw.
random_term <- function(bar, variance, modes, training) {
  design <- design_of(as.formula(call("~", bar[[2]]), env = globalenv()), training)
  function(rows) {
    z <- design(rows)
    level <- as.character(rows[[deparse(bar[[3]])]])
    mean <- numeric(nrow(rows))
    covariance <- matrix(0, nrow(rows), nrow(rows))
    for (name in unique(level)) {
      own <- z * (level == name)
      seen <- match(name, rownames(modes))
      if (!is.na(seen)) mean <- mean + drop(own %*% unlist(modes[seen, ]))
      covariance <- covariance + sandwich(own, if (is.na(seen)) variance else attr(modes, "postVar")[, , seen])
    }
    list(mean = mean, covariance = covariance)
  }
}

fit_lme4 <- function(training) {
  formula <- model_formula(request$lme4)
  control <- lme4::glmerControl("bobyqa")
  fit <- switch(request$family,
    gaussian = lme4::lmer(formula, training),
    binomial = lme4::glmer(formula, training, binomial, control = control),
    `negative binomial` = lme4::glmer.nb(formula, training, control = control)
  )
  design <- fixed_design(training)
  beta <- lme4::fixef(fit)
  uncertainty <- vcov(fit)
  bars <- lme4::findbars(formula)
  groups <- sapply(bars, function(bar) deparse(bar[[3]]))
  stopifnot("give each grouping one term" = !anyDuplicated(groups))
  random <- Map(random_term, bars, lme4::VarCorr(fit)[groups], lme4::ranef(fit)[groups], list(training))
  prior <- function(rows) {
    x <- design(rows)[, names(beta), drop = FALSE]
    parts <- c(list(list(mean = drop(x %*% beta), covariance = sandwich(x, uncertainty))),
               lapply(random, function(term) term(rows)))
    Reduce(function(a, b) Map(`+`, a, b), parts)
  }
  size <- request$family == "negative binomial"
  list(prior = prior, dispersion = if (size) lme4::getME(fit, "glmer.nb.theta") else sigma(fit)^2)
}

# A smooth's penalty, over the noise variance, is the prior precision of its coefficients. A new task
# borrows the basis of the first one, with that prior in place of its estimates.
fit_mgcv <- function(training) {
  # mgcv warns of the usual pair s(x) + s(x, task, bs = "fs").
  fit <- withCallingHandlers(mgcv::bam(model_formula(request$mgcv), data = training), warning = function(w) {
    if (grepl("repeated 1-d smooths", conditionMessage(w))) invokeRestart("muffleWarning")
  })
  precision <- matrix(0, length(coef(fit)), length(coef(fit)))
  for (smooth in Filter(function(smooth) task %in% smooth$term, fit$smooth)) {
    at <- smooth$first.para:smooth$last.para
    precision[at, at] <- Reduce(`+`, Map(`*`, smooth$S, fit$sp[smooth$first.sp:smooth$last.sp])) / fit$sig2
  }
  shared <- diag(precision) == 0
  basis <- function(rows) predict(fit, replace(rows, task, training[1, task]), type = "lpmatrix")
  own <- !shared & colSums(basis(training) != 0) > 0
  variance <- chol2inv(chol(precision[own, own]))
  prior <- function(rows) {
    x <- basis(rows)
    list(mean = drop(x[, shared, drop = FALSE] %*% coef(fit)[shared]),
         covariance = sandwich(x[, shared, drop = FALSE], fit$Vp[shared, shared]) +
           sandwich(x[, own, drop = FALSE], variance))
  }
  list(prior = prior, dispersion = fit$sig2)
}

# `fold` lists rows, counted from 0: those for training, and those of each held-out task.
training_rows <- function(fold, table) {
  training <- table[fold$training + 1, ]
  replace(training, task, list(droplevels(training[[task]])))
}

run_fold <- function(fold, table, fit) {
  start <- proc.time()[["elapsed"]]
  model <- suppressMessages(fit(training_rows(fold, table)))
  tasks <- lapply(fold$held, function(rows) lapply(model$prior(table[rows + 1, ]), unname))
  list(tasks = tasks, dispersion = model$dispersion, seconds = proc.time()[["elapsed"]] - start)
}

table <- read_table()
if (request$action %in% c("lme4", "mgcv")) invisible(loadNamespace(request$action))
answer <- switch(request$action,
  read = as.list(table),
  design = lapply(request$folds, function(fold) unname(fixed_design(training_rows(fold, table))(table))),
  lme4 = lapply(request$folds, run_fold, table, fit_lme4),
  mgcv = lapply(request$folds, run_fold, table, fit_mgcv)
)
cat(jsonlite::toJSON(answer, digits = NA, auto_unbox = TRUE))
