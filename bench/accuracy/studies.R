# The specialists' models for studies.py: one request in JSON, from standard input to standard output.
#
# A fold lists the rows for training and those that are shown, counted from 0. The answer is a mean at every row.
suppressMessages(library(nlme))
request <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE, simplifyMatrix = FALSE)
table <- as.data.frame(eval(str2lang(request$source)))

# A compartment model, whose log clearance and log volume vary between subjects. `curve` gives a subject's
# concentrations from the fixed effects and its own two. A new subject gets the mode of those.
compartments <- function(fit, curve, shown) {
  stds <- as.numeric(VarCorr(fit)[1:2, "StdDev"])
  names(stds) <- substr(rownames(VarCorr(fit))[1:2], 1, 2)
  means <- rep(NA, nrow(table))
  for (rows in split(seq_len(nrow(table)), table$Subject)) {
    at <- function(own) curve(table[rows, ], fixef(fit), own * stds[c("lC", "lV")])
    known <- rows %in% shown & !is.na(table$conc[rows])
    cost <- function(own) sum(own^2) + sum((at(own) - table$conc[rows])[known]^2) / sigma(fit)^2
    means[rows] <- at(if (any(known)) optim(c(0, 0), cost, method = "BFGS")$par else c(0, 0))
  }
  means
}

# The two models follow Pinheiro and Bates, Mixed-Effects Models in S and S-PLUS (2000).
Phenobarb <- function(training, shown) {
  fit <- nlme(conc ~ phenoModel(Subject, time, dose, lCl, lV), training, list(lCl ~ log(Wt), lV ~ log(Wt) + as.numeric(ApgarInd == "< 5")),
              pdDiag(lCl + lV ~ 1), ~Subject, c(-5.4, 1, 0, 1, 0.2),
              na.action = NULL, naPattern = ~ !is.na(conc), control = list(returnObject = TRUE))
  compartments(fit, function(d, b, own) {
    phenoModel(d$Subject, d$time, d$dose, b[1] + b[2] * log(d$Wt) + own[1],
               b[3] + b[4] * log(d$Wt) + b[5] * (d$ApgarInd == "< 5") + own[2])
  }, shown)
}

Quinidine <- function(training, shown) {
  fit <- nlme(conc ~ quinModel(Subject, time, conc, dose, interval, lV, lKa, lCl), training,
              list(lCl ~ glyco + as.numeric(Creatinine == ">= 50") + Weight, lKa + lV ~ 1), pdDiag(lV + lCl ~ 1), ~Subject,
              c(2.7, -0.5, 0.2, 0.003, -0.6, 5.3),
              na.action = NULL, naPattern = ~ !is.na(conc), control = list(returnObject = TRUE, pnlsTol = 0.01))
  compartments(fit, function(d, b, own) {
    quinModel(d$Subject, d$time, d$conc, d$dose, d$interval, rep(b[6] + own[2], nrow(d)), rep(b[5], nrow(d)),
              b[1] + b[2] * d$glyco + b[3] * (d$Creatinine == ">= 50") + b[4] * d$Weight + own[1])
  }, shown)
}

# A linear mixed model, with its random effects found again from the shown rows at the same variances.
mixed <- function(formula, rows, training, shown) {
  fit <- lme4::lmer(formula, rows[rownames(training), ])
  both <- lme4::lmer(formula, rows[union(rownames(training), rownames(rows)[shown]), ],
                     start = lme4::getME(fit, "theta"), control = lme4::lmerControl(optimizer = NULL))
  predict(both, rows, allow.new.levels = TRUE)
}

Oxide <- function(training, shown) mixed(Thickness ~ Source + (1 | Lot / Wafer), table, training, shown)

pbcseq <- function(training, shown) {
  for (name in c("chol", "platelet", "alk.phos", "ascites"))
    table[is.na(table[[name]]), name] <- median(training[[name]], na.rm = TRUE)
  mixed(albumin ~ scale(day) + age + log(chol) + scale(platelet) + log(alk.phos) + ascites + (scale(day) | id),
        table, training, shown)
}

run_fold <- function(fold) {
  model <- get(sub(".*::", "", request$source))
  unname(suppressWarnings(suppressMessages(model(table[unlist(fold$training) + 1, ], unlist(fold$shown) + 1))))
}

answer <- if (request$action == "read") as.list(table) else lapply(request$folds, run_fold)
cat(jsonlite::toJSON(answer, digits = NA, auto_unbox = TRUE, na = "null"))
