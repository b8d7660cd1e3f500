#' How a formula is chosen
#'
#' The rules by which [nsgp()] stars one formula, treats missing values, and estimates the error on
#' unseen rows.
#'
#' @section Plain formulas and laws:
#' By default every row is used both to fit and to choose. Most tables hold no law, and for those
#' the answer is a sum of up to 25 *plain* terms, perhaps inside one `exp()`. In a plain term,
#'
#' * variables occur at most three times, or it is a product of powers;
#' * no function is inside another, none is a wave, and exponents are from 0.1 to 10 in size;
#' * a sum has one variable in it, or is that of two bare variables;
#' * a set of levels or a threshold only multiplies the rest.
#'
#' In a sum, a set of ordered levels has no gaps. A number that varies by less than a tenth of its
#' mean, such as a year, multiplies a set of levels only if that set is a term too.
#'
#' Under least squares on 20 to 2000 rows, no inexact formula is chosen that bends a term through
#' wild outcomes: one with half its variance on three rows, that gains under 3 nats on the others.
#'
#' Any other formula is chosen only as a law. Beside the best plain formula, it is one of:
#'
#' * far more accurate: it leaves at most 60% of that one's loss, and still leaves less without
#'   the five rows on which it gains most. Beyond 14 nodes the 60% must hold there too, and it must
#'   lead by a nat for each, and be exact if a level or a threshold is inside its arithmetic;
#' * shorter, and leaves at most 15% of a constant's loss;
#' * no less accurate, with a lead of 10 nats and at most 14 nodes.
#'
#' Beyond 14 nodes it must also predict as well as any plain formula. In the last two cases
#' functions may be only two deep, no variable may be raised to another, and no level may be inside
#' its arithmetic. A fitted wave must show one and a half cycles, and amid more than 15% of noise
#' any wave needs rows at over 16 phases. `form` in [nsgp_control()] changes these rules. With a
#' `group` there is no search for sums, and of these rules only that on levels holds.
#'
#' @section Description length:
#' Among those, the chosen formula gives the shortest description of the data. A description is a
#' message that spells out the formula and then the outcome's misses from it, and its length is
#' measured in nats. It adds up:
#'
#' * the misses, by the family's likelihood. Beyond 4000 rows, `n` rows count as `sqrt(4000 * n)`,
#'   so that a gain too small to matter cannot pay for a long formula;
#' * each term and operator, with more for products and for rare and nested operators;
#' * the hardest term, by the `objective`, since people read a sum one term at a time;
#' * in a sum, each function of a variable beyond the two that may make up its own curve;
#' * each variable, with more when there are many to choose from;
#' * each fitted constant, by the precision that it needs;
#' * leaning on single rows, and straying from the outcome's range just outside the data.
#'
#' Among formulas within 0.3 nats of the shortest, the `objective` decides. Before the choice,
#' terms that the data does not support are dropped, and an exponent becomes a simple fraction if
#' its interval allows. A sum of several terms keeps its intercept, unless it leaves under 5% of a
#' constant's loss.
#'
#' For counts and classes, a sum's coefficients have a heavy-tailed prior. It is kept, and the print
#' says so, if one would be 35% larger without it, unless the sum has under five terms and the rows
#' clearly decide that coefficient. It is also kept if a term separates the classes.
#'
#' @section Missing values:
#' The chosen formula is fitted to every row that has its variables. If one of them is missing in
#' over a tenth of the rows, those rows stay too: the formula puts a usual value in the gaps, as in
#' `ifelse(is.na(x), 12, x)`, and may add a term `is.na(x)`. They go if its squared error on them
#' is four times that on the rest, as for a law. Other formulas of the front fill the gaps of the
#' predictors that the chosen one lacks. With a `template`, `group`, `constraints` or `start`, and
#' in [nsgp_paper()], rows that lack any predictor are dropped.
#'
#' @section Error on unseen rows:
#' By default `validation_mse` and `validation_loss` are estimates: the leave-one-out error of the
#' formula, linearised in its constants, times `exp(s / n)`. Here `s` is the price in nats of its
#' terms, operators and variables, less that of one term, which stands for the search's freedom to
#' fit noise.
#'
#' If you give `validation` a share or a data frame, they are measured on those rows instead.
#' Nothing is fitted to them, and the chosen formula is the simplest whose validation error is
#' within one standard error of the lowest. A share of 0, or one that would hold out or leave fewer
#' than 5 rows, holds out none and gives no validation error. [nsgp_paper()] holds out a fifth by
#' default.
#'
#' @name legible_choice
NULL
