# The R peers, with selection inside the folds.
#   peers.R sda|pamr|glmnet KS FOLDS         leave-one-out on leukemia; prints the seconds that skipped folds would add
#   peers.R tuned FOLDS                      glmnet, tuned by an inner 5-fold split, on the first folds of base
#   peers.R combat                           ComBat of a cohort to base
#   peers.R agree                            klaR's log odds for the check in studies.py
args <- commandArgs(TRUE)

top <- function(x, y, k) {
  means <- rowsum(x, y) / tabulate(y)
  between <- colSums(tabulate(y) * sweep(means, 2, colMeans(x))^2)
  order(between / (colSums(x^2) - colSums(tabulate(y) * means^2)), decreasing = TRUE)[seq_len(k)]
}

# Fixed settings, so that no peer pays for tuning.
classify <- list(
  sda = function(x, y, new) predict(sda::sda(x, y, verbose = FALSE), new, verbose = FALSE)$class,
  pamr = function(x, y, new) {
    capture.output(fit <- pamr::pamr.train(list(x = t(x), y = y), threshold = 0))
    pamr::pamr.predict(fit, t(new), threshold = 0)
  },
  glmnet = function(x, y, new) predict(glmnet::glmnet(x, y, "binomial", alpha = 0.5, lambda = 0.05), new)
)

matrix_of <- function(name, samples) matrix(readBin(paste0(name, ".bin"), "double", samples * 20000), samples)

if (args[1] == "tuned") {
  x <- matrix_of("base", 200)
  y <- factor(readLines("base.labels"))
  folds <- read.csv("base.folds.csv", row.names = 1)
  run <- as.integer(args[2])
  loadNamespace("glmnet")
  seconds <- system.time(for (fold in seq_len(run)) {
    test <- folds[[1]] == fold
    fit <- glmnet::cv.glmnet(x[!test, ], y[!test], family = "binomial", alpha = 0.5, nfolds = 5)
    predict(fit, x[test, ], s = "lambda.min")
  })[["elapsed"]]
  cat("extra", seconds * (ncol(folds) * max(folds) / run - 1), "\n")
} else if (args[1] == "combat") {
  both <- t(rbind(matrix_of("base", 200), matrix_of("cohort", 200)))
  invisible(sva::ComBat(both, rep(1:2, each = 200), ref.batch = 1))
} else if (args[1] == "agree") {
  data <- read.csv(file("stdin"))
  fit <- klaR::rda(data[-1], factor(data[[1]]), gamma = as.numeric(args[2]), lambda = as.numeric(args[3]), crossval = FALSE)
  p <- predict(fit, data[-1])$posterior
  cat(format(log(p[, 1] / p[, 2]), digits = 15))
} else {
  y <- factor(readLines("leukemia.labels"))
  x <- matrix(readBin("leukemia.bin", "double", 72 * 3571), 72)
  colnames(x) <- paste0("g", 1:3571)
  folds <- as.integer(args[3])
  loadNamespace(args[1])
  seconds <- system.time(for (k in as.integer(strsplit(args[2], ",")[[1]])) for (i in seq_len(folds)) {
    genes <- if (k < ncol(x)) top(x[-i, ], y[-i], k) else seq_len(k)
    classify[[args[1]]](x[-i, genes], y[-i], x[i, genes, drop = FALSE])
  })[["elapsed"]]
  cat("extra", seconds * (72 / folds - 1), "\n")
}
