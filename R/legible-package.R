#' @keywords internal
#' @useDynLib legible, .registration = TRUE
#' @importFrom Rcpp sourceCpp
#' @importFrom rlang .data %||% caller_arg caller_env
#' @importFrom stats coef fitted nobs predict residuals
"_PACKAGE"

#' @importFrom generics augment
#' @export
generics::augment

#' @importFrom generics explain
#' @export
generics::explain

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics learn
#' @export
generics::learn

#' @importFrom generics refit
#' @export
generics::refit

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot
