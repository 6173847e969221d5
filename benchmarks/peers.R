# The R peers, with selection inside the folds.
#   peers.R sda|pamr|glmnet|klaR KS FOLDS    leave-one-out on leukemia; prints the seconds that skipped folds would add
#   peers.R studies FILE...                  sda on the studies' fixed folds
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
  glmnet = function(x, y, new) predict(glmnet::glmnet(x, y, "binomial", alpha = 0.5, lambda = 0.05), new),
  klaR = function(x, y, new) predict(klaR::rda(x, y, gamma = 0.5, lambda = 0.5, crossval = FALSE, estimate.error = FALSE), new)
)

if (args[1] == "studies") {
  for (file in args[-1]) {
    read <- function(ending) read.delim(sub(".tsv.gz", ending, file, fixed = TRUE), row.names = 1)
    x <- t(as.matrix(read(".tsv.gz")))
    y <- factor(read(".labels.tsv")[rownames(x), 1])
    for (fold_of in read(".folds.tsv")[rownames(x), ]) for (fold in unique(fold_of)) {
      test <- fold_of == fold
      classify$sda(x[!test, ], y[!test], x[test, , drop = FALSE])
    }
  }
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
