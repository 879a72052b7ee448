destination: site

template:
  bootstrap: 5

reference:
- title: Fitting
  desc: Two front ends to one engine, and the controls that they share.
  contents:
  - funkern-package
  - flr
  - learn_kernel
  - funkern-controls
  - funkern-families
  - fterm
  - lagged
  - funkern-smooths
  - funkern-random
  - funkern-surfaces
  - funkern-nonlinear
  - penalties
- title: Reading a fit
  contents:
  - summary.funkern_fit
  - plot.funkern_fit
  - coef.funkern_fit
  - terms.funkern_fit
  - tuning
  - starts_with("predict.")
  - starts_with("update.")
- title: Intervals, tests and diagnostics
  contents:
  - funkern-inference
  - coef_curve
  - kernel_effect
  - vcov.funkern_fit
  - anova.funkern_fit
  - logLik.funkern_fit
  - hatvalues.funkern_fit
  - compare_fits
  - simulate.funkern_fit
- title: Calibration
  contents:
  - cross_validate
  - screen_curves
  - funkern-channels
  - funkern-several
- title: Tidy tables and ggplot2
  contents:
  - tidy.funkern_fit
  - augment.funkern_fit
  - autoplot.funkern_fit
- title: Curves and fields
  desc: Functional data and images as a column of a data frame.
  contents:
  - curves
  - as_curves
  - as_fields
  - plot.fields
  - convert_curves
  - curves-methods
  - curves-gaps
  - curve_transforms
  - curve_msc
  - plot.curves
- title: Operators
  contents:
  - operators
  - apply_operator
  - snapshot_pairs
- title: Large data
  contents:
  - chunks
  - normal_equations
- title: The spectrum
  desc: What the data can and cannot say about a kernel.
  contents:
  - normal_spectrum
  - as_spectrum
  - plot.funkern_spectrum
  - sobolev_norm
  - effective_dim
- title: Theory and simulation
  contents:
  - minimax_rate
  - taming_bound
  - huber_rates
  - sim_flr
  - sim_operator
  - rate_study
- title: Data sets
  contents:
  - tecator_meat
  - rivers
