# parsnip is optional and slow to load, so the models wait until something else has loaded it.
.onLoad <- function(libname, pkgname) {
  setHook(packageEvent("parsnip", "onLoad"), register_parsnip_models)
  if (isNamespaceLoaded("parsnip")) register_parsnip_models()
  register_marginaleffects()
}
