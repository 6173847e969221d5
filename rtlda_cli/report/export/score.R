# One sample's values of `genes` after one step.
transformed <- function(x, step) {
  if (step$name == "cycles") return(if (length(step$at)) median(x[step$at] - step$usual) - x else -x)
  v <- pmin(pmax(x[step$at], max(step$floor, -Inf)), min(step$ceiling, Inf))
  if (step$counts) v <- if (any(v < 0, na.rm = TRUE)) NA else v * 1e6 / sum(v) + (step$log != "none")
  if (step$log != "none") v <- log(pmax(v, 0), as.numeric(step$log))
  if (step$standardize == "arrays") v <- (v - mean(v)) / sd(v)
  if (step$standardize == "genes") v <- (v - step$centre) / step$spread
  replace(x, step$at, v)
}

# The cells of one sample's row: predicted, score, each class's probability, and reason.
scored <- function(x) {
  no_call <- function(reason) c("no call", rep("NA", 1 + length(classes)), reason)
  # Instruments write codes such as 999 for a well that never rose. In delta Ct, which lies lower, 0 is real.
  if (exists("most_cycles")) x[x > most_cycles | (x <= 0 & max(x, -Inf, na.rm = TRUE) > least_median)] <- NA
  if (!all(is.finite(x))) return(no_call(paste("no value for", genes[!is.finite(x)][1])))
  for (step in steps) x <- transformed(x, step)
  sums <- drop(x[at] %*% matrix(weights, length(at))) + intercept
  if (!all(is.finite(sums))) return(no_call("its values cannot be logged or standardized"))
  p <- proportions(exp((sums - max(sums)) / divisor))
  score <- -diff(if (length(sums) == 2) sums else sort(sums, decreasing = TRUE)[1:2])
  numbers <- sprintf("%.15g", c(score, p))
  if (max(p) < min_probability) c("no call", numbers, doubt) else c(classes[which.max(sums)], numbers, "")
}

# As rtlda does, keep a spreadsheet from running a name as a formula.
tsv_line <- function(cells) {
  cells <- gsub("[[:cntrl:]]", " ", cells)
  is_formula <- grepl("^'*\\s*[-=+@]", cells) & !grepl("^[-+][0-9.]*(e[-+][0-9]+)?$", cells)
  cells <- paste0(ifelse(is_formula, "'", ""), cells)
  paste(ifelse(grepl('"', cells), paste0('"', gsub('"', '""', cells), '"'), cells), collapse = "\t")
}

fail <- function(...) stop(..., call. = FALSE)
path <- commandArgs(trailingOnly = TRUE)
if (length(path) != 1 || !file.exists(path)) fail("give one file of genes by samples, as in: Rscript score.R new.csv")
lines <- readLines(path, warn = FALSE, encoding = "UTF-8")
if (length(lines) < 2 || !all(validUTF8(lines))) fail("the file must have a header and genes, in UTF-8")
sep <- Find(function(one) all(grepl(one, lines[-1]) | lines[-1] == ""), c("\t", ";"), nomatch = ",")
cells_of <- function(text) {
  as.matrix(read.table(
    text = text, sep = sep, quote = '"', comment.char = "", colClasses = "character", na.strings = character(),
    strip.white = TRUE, encoding = "UTF-8"
  ))
}
cells <- cells_of(lines[-1])
samples <- tail(c(cells_of(lines[1])), ncol(cells) - 1)
ids <- cells[, 1]
if (!any(genes %in% ids) || length(samples) != max(1, ncol(cells) - 1)) {
  fail("the file must have a column for each sample, after one with gene ids such as ", genes[1])
}
if (sep == ";") cells[] <- chartr(",", ".", cells)
values <- matrix(suppressWarnings(as.numeric(cells[, -1])), length(ids))
means <- rowsum(values, ids, na.rm = TRUE) / rowsum(1 * !is.na(values), ids) # of the rows that share an id
values <- means[match(genes, rownames(means)), , drop = FALSE]

rows <- lapply(seq_along(samples), function(i) c(samples[i], scored(unname(values[, i]))))
header <- c("sample", "predicted", "score", paste0("p_", classes), "reason")
writeLines(enc2utf8(vapply(c(list(header), rows), tsv_line, "")), useBytes = TRUE)
