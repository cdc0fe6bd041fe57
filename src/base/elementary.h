/* Scalar functions that, unlike the C library's, give the same bits on every machine. */
#ifndef RS_ELEMENTARY_H
#define RS_ELEMENTARY_H

double rs_exp(double x);
double rs_log(double x);
double rs_pow(double x, double y);
#endif
