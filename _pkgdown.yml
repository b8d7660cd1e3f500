template:
  bootstrap: 5
  bslib:
    primary: "#0072B2"
  includes:
    # Small enough that printed output is not cut off.
    in_header: <style>pre, pre code { font-size: 0.8rem; }</style>

navbar:
  structure:
    left: [articles, reference, news]
    right: [search]

articles:
  - title: Formulas
    navbar: Formulas
    contents: [legible, prior-knowledge, uncertainty, survival, dynamics]
  - title: Classes and rules
    navbar: Classes and rules
    contents: [classify, aweml, rulebook]
  - title: Choosing a model
    navbar: Choosing a model
    contents: [which-model, assess, benchmarks]
  - title: The papers
    navbar: The papers
    contents: [reproduction, phi]

reference:
  - title: Find a law
    desc: Search for formulas, read the result, and predict with it.
    contents:
      - nsgp
      - print.nsgp
      - front
      - predict.nsgp
      - autoplot.nsgp
      - evolve
      - update.nsgp
      - nsgp_control
      - legible_choice
      - legible_input
      - legible_weights
  - title: Use what you know
    desc: Part of the formula, groups, shapes, units, and the kind of noise.
    contents: [legible_templates, nsgp_constraints, quantile_loss]
  - title: Survival times, detection limits and many classes
    contents: [legible_outcomes, hazard_ratios]
  - title: Put error bars on a formula
    contents: [summary.nsgp, confint.nsgp, coef.nsgp, stability, tidy.nsgp, solve_for]
  - title: Use a formula as any R model
    contents: [nsgp_verbs, anova.nsgp, explain.nsgp, legible_interop]
  - title: Find a differential equation
    desc: The rates of change behind one time series, or many.
    contents:
      - nsgp_ode
      - print.nsgp_ode
      - summary.nsgp_ode
      - predict.nsgp_ode
      - autoplot.nsgp_ode
      - as.function.nsgp_ode
  - title: Measure a model on unseen rows
    contents: [assess]
  - title: Fit rules, and explain a prediction
    contents:
      - aweml
      - predict.aweml
      - explain.aweml
      - reasons
      - stability.aweml
      - rule_table
      - autoplot.aweml
      - summary.aweml
      - tidy.aweml
      - aweml_control
      - tune_aweml
  - title: Learn from a stream of rows
    contents: [learn.aweml, refit.aweml]
  - title: Hand over a model
    desc: As a page of rules, an R function, SQL, LaTeX, or a model for `nls()`.
    contents:
      - resize_rulebook
      - without_data
      - as.function.aweml
      - as.function.nsgp
      - to_sql
      - formula_latex
      - toLatex.nsgp
      - nls_formula
  - title: Work in tidymodels
    contents: [symbolic_reg, legible_dials, legible_workflows]
  - title: Score how easily a formula reads
    desc: Phi is an estimate, from a survey, of how well people understand a formula.
    contents:
      - phi_score
      - formula_features
      - simplify_formula
      - fit_phi
      - legible_phi
      - confint.legible_phi
      - autoplot.legible_phi
  - title: Survey your own readers
    contents:
      - survey_generate
      - survey_page
      - survey_read
      - survey_simulate
      - survey_samples
      - survey_answers
  - title: Reproduce the paper's experiments
    contents:
      - run_experiment
      - compare_objectives
      - format.legible_comparison
      - autoplot.legible_experiment
      - autoplot.legible_comparison
      - paper_data
      - protected_div
