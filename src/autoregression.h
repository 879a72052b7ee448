/* Autoregressive noise, from the lag products of residuals. */
#ifndef FUNKERN_AUTOREGRESSION_H
#define FUNKERN_AUTOREGRESSION_H

enum { MOST_AR_ORDER = 100 };

/* `correlation` and `pairs`, the number of pairs behind each, run from lag 0 to `most`. Solves the
 * Yule-Walker equations of that order, or of the order that BIC picks if `choose`, and returns it.
 */
int autoregression_fit(const double *correlation, const double *pairs, int most, int choose,
                       double *ar);
/* The share of the variance that is left by predicting with these coefficients. */
double autoregression_innovation(const double *correlation, const double *ar, int order);

#endif
