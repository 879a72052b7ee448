/* What the Picard coefficients say of the kernel's own, for the choice of the tLSE's dimension.
 *
 * A coefficient is taken as theta_k + noise, and theta_k^2 as following a law tau lambda_k^b k^-a.
 * Everything is in standard errors, and a law's `snr` is its theta_k^2 over the noise variance. */
#ifndef FUNKERN_TLSE_ORDER_H
#define FUNKERN_TLSE_ORDER_H

#include "runtime.h"

/* out (zeroed) = the posterior mean of each |theta_k|, averaged over a grid of laws. z holds the
 * absolute coefficients, log_noise their log variances relative to the first, and values the
 * eigenvalues. */
void tlse_posterior_signal(const runtime *host, const double *z, const double *log_noise,
                           const double *values, int count, double *out);

#endif
