# Draws the README's picture and prints its two examples. Run it from the top folder.
library(legible)
options(width = 100)

set.seed(1)
fit <- nsgp(Volume ~ ., trees, control = nsgp_control(max_size = 7))
print(fit)

flowers <- aweml(Species ~ ., iris[-77, ], control = aweml_control(max_rules = 3))
print(explain(flowers, iris[77, ]))

ggplot2::ggsave("man/figures/front.png", plot(fit), width = 7, height = 3.4, dpi = 110)
